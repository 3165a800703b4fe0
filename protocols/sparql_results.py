"""The formats of an answer, and how a client's `Accept` header chooses among them."""

from pyoxigraph import QueryResultsFormat, RdfFormat

JSON = "application/sparql-results+json"
XML = "application/sparql-results+xml"
CSV = "text/csv"
TSV = "text/tab-separated-values"
TURTLE = "text/turtle"
N_TRIPLES = "application/n-triples"
RDF_XML = "application/rdf+xml"
JSON_LD = "application/ld+json"


# In the order in which they are preferred.
TABLE_FORMATS = {
    JSON: QueryResultsFormat.JSON,
    XML: QueryResultsFormat.XML,
    TSV: QueryResultsFormat.TSV,
    CSV: QueryResultsFormat.CSV,
    "application/json": QueryResultsFormat.JSON,
    "application/xml": QueryResultsFormat.XML,
}
GRAPH_FORMATS = {
    TURTLE: RdfFormat.TURTLE,
    N_TRIPLES: RdfFormat.N_TRIPLES,
    RDF_XML: RdfFormat.RDF_XML,
    JSON_LD: RdfFormat.JSON_LD,
    "application/n-quads": RdfFormat.N_QUADS,
    "text/n3": RdfFormat.TURTLE,
    "application/json": RdfFormat.JSON_LD,
    "application/xml": RdfFormat.RDF_XML,
}


def negotiate(accept: str, offered: list[str]) -> str | None:
    """The offered type with the highest quality; among equals, the one that is named, and named first."""
    ranges: dict[str, tuple[float, int]] = {}
    for place, item in enumerate((accept.strip() or "*/*").lower().split(",")):
        name, *parameters = (part.strip() for part in item.split(";"))
        ranges.setdefault(name, (_quality(parameters), -place))

    def preference(media_type: str) -> tuple[float, int, int]:
        for vagueness, name in enumerate((media_type, media_type.partition("/")[0] + "/*", "*/*")):
            if name in ranges:
                return ranges[name][0], -vagueness, ranges[name][1]
        return 0, 0, 0

    best = max(offered, key=preference)
    return best if preference(best)[0] > 0 else None


def _quality(parameters: list[str]) -> float:
    try:
        return next((float(parameter[2:]) for parameter in parameters if parameter.startswith("q=")), 1)
    except ValueError:
        return 1
