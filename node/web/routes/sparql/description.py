"""The SPARQL 1.1 Service Description, which an endpoint gives when it is asked no query."""

from pyoxigraph import NamedNode, RdfFormat, parse, serialize

from node.query.answer import Answer
from protocols.sparql_results import GRAPH_FORMATS, TURTLE, negotiate

_SD = "http://www.w3.org/ns/sparql-service-description#"
_FORMATS = "http://www.w3.org/ns/formats/"
_DESCRIPTION = """
@prefix sd: <{sd}> .
@prefix formats: <{formats}> .
{endpoint} a sd:Service ;
    sd:endpoint {endpoint} ;
    sd:supportedLanguage sd:SPARQL11Query ;
    sd:resultFormat formats:SPARQL_Results_JSON, formats:SPARQL_Results_XML, formats:SPARQL_Results_CSV,
        formats:SPARQL_Results_TSV, formats:Turtle, formats:N-Triples, formats:RDF_XML, formats:JSON-LD ;
    sd:defaultDataset _:dataset .
_:dataset a sd:Dataset ; sd:defaultGraph _:union .
_:union a sd:Graph .
"""


def service_description(endpoint: str, accept: str) -> Answer:
    media_type = negotiate(accept, list(GRAPH_FORMATS)) or TURTLE
    triples = parse(
        _DESCRIPTION.format(sd=_SD, formats=_FORMATS, endpoint=NamedNode(endpoint)), RdfFormat.TURTLE
    )
    body = serialize(triples, format=GRAPH_FORMATS[media_type], prefixes={"sd": _SD, "formats": _FORMATS})
    return Answer(media_type, body or b"", is_graph=True)
