"""Annif's side of `tests.benchmarks.topics`. Annif's own Python runs this file, in the work folder.

It trains MLLM unless that is done, and then answers each line of texts with topics and CPU seconds.
`annif load-vocab` and `annif train` spend most of their time writing and reading RDF at this size, so the
same training is called here with the labels in memory. Suggestions take Annif's usual path.
"""

import gc
import json
import os
import pickle
import sys
import time
from pathlib import Path
from types import SimpleNamespace

from annif.corpus import Document, DocumentDirectory
from annif.lexical.mllm import MLLMModel
from annif.registry import AnnifRegistry
from nltk.tokenize.punkt import PunktParameters, save_punkt_params
from rdflib import SKOS, Literal

PROJECT = """[mllm]
name=MLLM
language=en
backend=mllm
analyzer=snowball(english)
vocab=wikipedia
"""


class Labels:
    """As much of SKOS as MLLM asks for: titles are preferred labels, and redirects alternative ones."""

    def __init__(self):
        self.names = json.loads(Path("names.json").read_text())

    def objects(self, subject, predicate):
        title, *redirects = self.names[str(subject)]
        return [Literal(name, "en") for name in ([title] if predicate == SKOS.prefLabel else redirects)]

    def subject_objects(self, predicate):
        return []


def main():
    # Empty parameters stand in for NLTK's download.
    punkt = Path(os.environ["NLTK_DATA"], "tokenizers/punkt_tab/english")
    punkt.mkdir(parents=True, exist_ok=True)
    save_punkt_params(PunktParameters(), dir=str(punkt))
    Path("projects.cfg").write_text(PROJECT)

    gc.disable()
    project = AnnifRegistry("projects.cfg", "data", init_projects=False).get_project("mllm")
    saved = Path(project.datadir, "model.pickle")
    if not saved.exists():
        saved.write_bytes(pickle.dumps(trained(project)))
    project.backend._model = pickle.loads(saved.read_bytes())
    # Annif is not to be charged for collections that walk through its index.
    gc.freeze()
    gc.enable()

    for line in sys.stdin:
        documents = [Document(text=text) for text in json.loads(line)]
        start = time.process_time()
        batches = [project.suggest(documents[at : at + 32]) for at in range(0, len(documents), 32)]
        found = [[hit.subject_id for hit in hits] for batch in batches for hits in batch.filter(limit=5)]
        seconds = time.process_time() - start
        titles = [[project.subjects[subject].labels["en"] for subject in subjects] for subjects in found]
        print(json.dumps({"titles": titles, "seconds": seconds}), flush=True)


def trained(project):
    corpus = DocumentDirectory("training", project.subjects, "en", require_subjects=True)
    vocabulary = SimpleNamespace(subjects=project.subjects, as_graph=Labels)
    model, parameters = MLLMModel(), project.backend.params
    model.train(*model.prepare_train(corpus, vocabulary, project.analyzer, parameters, 1), parameters)
    return model


if __name__ == "__main__":
    main()
