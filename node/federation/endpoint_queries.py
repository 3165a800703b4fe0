"""Asks a plain endpoint for the triples that match patterns, in standard SPARQL, and reads its rows."""

from typing import Any, NamedTuple

from pyoxigraph import (
    BlankNode,
    QueryResultsFormat,
    QuerySolutions,
    RdfFormat,
    Triple,
    parse,
    parse_query_results,
    serialize,
)

from node.errors import EdumeshError
from node.federation.ownership import Owners
from protocols.fragments import Fragment
from protocols.sparql.outline import Pattern, is_variable

MAX_ENDPOINT_VALUES = 2000
_COLUMNS = ("?s", "?p", "?o")


class UnreadableRows(EdumeshError):
    """An endpoint's reply is not a whole answer to what it was asked."""


class Branch(NamedTuple):
    pattern: Pattern  # its variables are named after their first column
    values: str = ""


class Rows(NamedTuple):
    received: int
    total: int | None  # what the endpoint counted, if that row arrived
    ground: bytes  # N-Triples
    with_blanks: bytes
    trespass: str | None  # a member's IRI that it spoke of; all such triples are left out


def branch(pattern: Pattern, variable: str | None = None, values: tuple[str, ...] = ()) -> Branch:
    """Only IRIs are passed on, since stores differ on which literals are the same."""
    renamed = Pattern(*(_COLUMNS[pattern.index(term)] if is_variable(term) else term for term in pattern))
    if variable in pattern and len(values) <= MAX_ENDPOINT_VALUES and all(v[0] == "<" for v in values):
        return Branch(renamed, f"VALUES {_COLUMNS[pattern.index(variable)]} {{ {' '.join(values)} }}")
    return Branch(renamed)


def branches_of(fragments: list[Fragment]) -> list[Branch]:
    """Another endpoint may hold the rest of a star, so each pattern stands alone."""
    found = (branch(pattern, f.variable, f.values) for f in fragments for pattern in f.patterns)
    return [one for one in dict.fromkeys(found) if one.pattern.subject[0] in "?<"]


def _matches(branches: list[Branch], blanks: bool | None) -> str:
    groups = []
    for number, (pattern, values) in enumerate(branches):
        has_blank = " || ".join(f"isBlank({variable})" for variable in sorted(pattern.variables - {"?p"}))
        test = f"FILTER({'' if blanks else '!'}({has_blank}))" if has_blank and blanks is not None else ""
        groups.append(f"{{ {values} {pattern} {test} BIND({number} AS ?branch) }}")
    return f"SELECT DISTINCT ?branch ?s ?p ?o WHERE {{ {' UNION '.join(groups)} }}"


def count_query(branches: list[Branch], blanks: bool | None) -> str:
    return f"SELECT (COUNT(*) AS ?total) WHERE {{ {_matches(branches, blanks)} }}"


def counted_query(branches: list[Branch], blanks: bool | None) -> str:
    """The rows come with their number, which shows up an endpoint that silently stops at a cap."""
    parts = f"{{ {count_query(branches, blanks)} }} UNION {{ {_matches(branches, blanks)} }}"
    return f"SELECT ?total ?branch ?s ?p ?o WHERE {{ {parts} }}"


def page_query(branches: list[Branch], size: int, offset: int) -> str:
    return f"{_matches(branches, False)} ORDER BY ?branch ?s ?p ?o LIMIT {size} OFFSET {offset}"


def read_rows(replies: list[bytes], branches: list[Branch], owners: Owners) -> Rows:
    """Runs in a worker. Rows that come twice are counted once."""
    total, rows = None, set()
    try:
        templates = [_template(one.pattern) for one in branches]
        for reply in replies:
            syntax = QueryResultsFormat.XML if reply.lstrip().startswith(b"<") else QueryResultsFormat.JSON
            solutions = parse_query_results(reply, syntax)
            if not isinstance(solutions, QuerySolutions):
                raise ValueError("it has no rows")
            for row in solutions:
                if (counted := row["total"]) is not None:
                    total = int(counted.value)
                    continue
                number = int(row["branch"].value)
                terms = (row[term[1:]] if isinstance(term, str) else term for term in templates[number])
                rows.add((number, Triple(*terms)))
    except (SyntaxError, OSError, ValueError) as error:
        raise UnreadableRows(f"its answer is cut off or malformed: {str(error)[:200]}") from None
    except (TypeError, AttributeError, IndexError):
        raise UnreadableRows("its rows do not answer what it was asked") from None
    parts: tuple[list[Triple], list[Triple]] = ([], [])
    trespass = None
    for _, triple in rows:
        if owners.of(subject := str(triple.subject)):
            trespass = subject
        else:
            parts[subject[0] == "_" or isinstance(triple.object, BlankNode)].append(triple)
    ground, with_blanks = (serialize(part, format=RdfFormat.N_TRIPLES) or b"" for part in parts)
    return Rows(len(rows), total, ground, with_blanks, trespass)


def _template(pattern: Pattern) -> list[Any]:
    return [
        term if is_variable(term) else next(parse(f"[] a {term} .", RdfFormat.TURTLE)).object
        for term in pattern
    ]
