"""What a node says about its RDF: the project's own terms, SHACL shapes, and a VoID description."""

from importlib.resources import files

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, serialize

from protocols.lom_rdf import node_iri
from protocols.namespaces import DCTERMS, EM, HCRT, LOM, LOMVOC, PROV, RDF, SCHEMA, SKOS
from protocols.values import writable

VOID = "http://rdfs.org/ns/void#"


def terms() -> bytes:
    return (files(__name__) / "terms.ttl").read_bytes()


def shapes() -> bytes:
    return (files(__name__) / "shapes.ttl").read_bytes()


def void_description(base: str, url: str, name: str, records: int) -> bytes:
    """`base` starts the node's IRIs, and `url` is where it answers now."""
    dataset, resources = NamedNode(f"{base}/#dataset"), NamedNode(f"{base}/#resources")
    vocabularies = (LOM, LOMVOC, DCTERMS, SCHEMA, SKOS, HCRT, PROV, EM)
    statements: list[tuple[NamedNode, str, NamedNode | Literal]] = [
        (dataset, RDF + "type", NamedNode(VOID + "Dataset")),
        (dataset, DCTERMS + "title", Literal(writable(name))),
        (dataset, DCTERMS + "publisher", NamedNode(node_iri(base))),
        (dataset, DCTERMS + "conformsTo", NamedNode(f"{url}/shapes.ttl")),
        (dataset, VOID + "sparqlEndpoint", NamedNode(f"{url}/sparql/local")),
        (dataset, VOID + "dataDump", NamedNode(f"{url}/dump.nt")),
        (dataset, VOID + "feature", NamedNode("http://www.w3.org/ns/formats/N-Triples")),
        (dataset, VOID + "uriSpace", Literal(f"{base}/resources/")),
        (dataset, VOID + "entities", Literal(records)),
        *((dataset, VOID + "vocabulary", NamedNode(iri.removesuffix("#"))) for iri in vocabularies),
        (dataset, VOID + "classPartition", resources),
        (resources, VOID + "class", NamedNode(LOM + "LearningObject")),
        (resources, VOID + "entities", Literal(records)),
    ]
    triples = [Triple(subject, NamedNode(predicate), value) for subject, predicate, value in statements]
    return serialize(triples, format=RdfFormat.TURTLE, prefixes={"void": VOID, "dcterms": DCTERMS}) or b""
