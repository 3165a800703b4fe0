"""A curator's topics and note on another node's resource, as a W3C Web Annotation."""

from datetime import datetime
from typing import Any

from msgspec import Struct
from pyoxigraph import Literal, NamedNode, Triple

from protocols.lom_rdf import node_iri, topic_label
from protocols.namespaces import DCTERMS, OA, RDF, XSD

CONTEXT = "http://www.w3.org/ns/anno.jsonld"
_FORMAT = NamedNode("http://purl.org/dc/elements/1.1/format")
_A = NamedNode(RDF + "type")
_BODY = NamedNode(OA + "hasBody")


class Topic(Struct, frozen=True):
    uri: str
    label: str


class Annotation(Struct, frozen=True, omit_defaults=True):
    """It is stored too: add fields with defaults, rename none."""

    id: str
    target: str
    created: datetime  # in UTC
    topics: tuple[Topic, ...] = ()
    note: str = ""

    def iri(self, base: str) -> str:
        return f"{base}/annotations/{self.id}"

    @property
    def _motivations(self) -> list[str]:
        return ["tagging"] * bool(self.topics) + ["commenting"] * bool(self.note)

    @property
    def _when(self) -> str:
        return f"{self.created:%Y-%m-%dT%H:%M:%SZ}"

    def triples(self, base: str) -> list[Triple]:
        """The target is only ever an object, so nothing here changes its record."""
        this = NamedNode(self.iri(base))
        triples = [
            Triple(this, _A, NamedNode(OA + "Annotation")),
            Triple(this, NamedNode(OA + "hasTarget"), NamedNode(self.target)),
            Triple(this, NamedNode(DCTERMS + "creator"), NamedNode(node_iri(base))),
            Triple(
                this,
                NamedNode(DCTERMS + "created"),
                Literal(self._when, datatype=NamedNode(XSD + "dateTime")),
            ),
            *(
                Triple(this, NamedNode(OA + "motivatedBy"), NamedNode(OA + name))
                for name in self._motivations
            ),
        ]
        for topic in self.topics:
            triples += [Triple(this, _BODY, NamedNode(topic.uri)), *topic_label(topic.uri, topic.label)]
        if self.note:
            note = NamedNode(f"{this.value}#note")
            triples += [
                Triple(this, _BODY, note),
                Triple(note, _A, NamedNode(OA + "TextualBody")),
                Triple(note, NamedNode(RDF + "value"), Literal(self.note)),
                Triple(note, _FORMAT, Literal("text/plain")),
            ]
        return triples

    def json_ld(self, base: str) -> dict[str, Any]:
        iri = self.iri(base)
        note = {"id": f"{iri}#note", "type": "TextualBody", "value": self.note, "format": "text/plain"}
        return {
            "@context": CONTEXT,
            "id": iri,
            "type": "Annotation",
            "motivation": self._motivations,
            "creator": node_iri(base),
            "created": self._when,
            "body": [*(topic.uri for topic in self.topics), *([note] if self.note else ())],
            "target": self.target,
        }
