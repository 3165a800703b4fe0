"""Says which of the six types a document is, how surely, and from which words."""

from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from node.describe.types.evidence import deciding_spans
from node.describe.types.features import features
from node.describe.types.model import TYPE_MODEL
from node.documents.document import Document
from protocols.record import Assertion, Field


@dataclass(frozen=True)
class TypeGuess:
    assertion: Assertion
    probabilities: dict[str, float]

    @classmethod
    def likeliest(cls, probabilities: dict[str, float]) -> "TypeGuess":
        kind = max(probabilities, key=probabilities.__getitem__)
        return cls(Assertion(Field.TYPE, kind, confidence=round(probabilities[kind], 3)), probabilities)


def classify(document: Document, models: Path | None = None) -> TypeGuess:
    """`models` is a node's own folder of models; one there takes the place of the shipped one."""
    model, seen = TYPE_MODEL.load(models), features(document)
    guess = TypeGuess.likeliest(model.probabilities(model.scores(seen)))
    spans = deciding_spans(document, seen, model, guess.assertion.value)
    return TypeGuess(replace(guess.assertion, spans=spans), guess.probabilities)


def model_version(models: Path | None = None) -> str:
    return TYPE_MODEL.version(models)
