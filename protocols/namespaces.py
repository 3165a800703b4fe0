"""The vocabularies of the RDF profile. Their prefixes are predeclared in every query."""

LOM = "http://ltsc.ieee.org/rdf/lomv1p0/lom#"
LOMVOC = "http://ltsc.ieee.org/rdf/lomv1p0/vocabulary#"
DCTERMS = "http://purl.org/dc/terms/"
SCHEMA = "http://schema.org/"
SKOS = "http://www.w3.org/2004/02/skos/core#"
HCRT = "https://w3id.org/kim/hcrt/"
XSD = "http://www.w3.org/2001/XMLSchema#"
EM = "https://w3id.org/edumesh/terms#"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
PROV = "http://www.w3.org/ns/prov#"
OA = "http://www.w3.org/ns/oa#"

PREFIXES: dict[str, str] = {
    "lom": LOM,
    "lomvoc": LOMVOC,
    "dcterms": DCTERMS,
    "schema": SCHEMA,
    "skos": SKOS,
    "hcrt": HCRT,
    "xsd": XSD,
    "em": EM,
    "rdf": RDF,
    "rdfs": RDFS,
    "prov": PROV,
    "oa": OA,
}

# XML bindings, which have no place in a query.
LOM_XML = "http://ltsc.ieee.org/xsd/LOM"
OAI = "http://www.openarchives.org/OAI/2.0/"
OAI_DC = "http://www.openarchives.org/OAI/2.0/oai_dc/"
DC = "http://purl.org/dc/elements/1.1/"
XSI = "http://www.w3.org/2001/XMLSchema-instance"
XML = "http://www.w3.org/XML/1998/namespace"
