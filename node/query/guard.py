"""What a query must pass before the engine runs it."""

import re

from pyoxigraph import Store

from node.query.errors import QueryError, QueryTooLong
from node.query.limits import MAX_NESTING, MAX_QUERY_CHARACTERS
from protocols.namespaces import PREFIXES
from protocols.sparql.parser import outline
from protocols.sparql.scanner import IRI, STRING, SparqlSyntaxError
from protocols.sparql.spelling import respelt

# A string that is never closed takes the rest of its line, so that no stretch is read twice.
_BRACKETS = re.compile(rf"""([(\[{{]|<<(?!\w+:))|([)\]}}]|>>)|{STRING}|{IRI}|\\.|["'#][^\r\n]*""", re.DOTALL)
_V_OF_SERVICE = re.compile("(?<=ser)v(?=ice)", re.IGNORECASE)
_ENGINE_ERROR = re.compile(r"error at (\d+):(\d+): (.*)", re.DOTALL)
_ENGINE_REMARK = re.compile(r"(?:^expected (?:one of )?|, )([A-Z][A-Za-z_]*(?: [\w*()-]+){2,})")


def check_size(text: str, qel: bool = False) -> None:
    if len(text) > MAX_QUERY_CHARACTERS:
        raise QueryTooLong(f"the query is longer than {MAX_QUERY_CHARACTERS:,} characters")
    if qel:  # its brackets cannot nest
        return
    depth = 0
    for found in _BRACKETS.finditer(text):
        depth += bool(found[1]) - bool(found[2])
        if depth > MAX_NESTING:
            raise QueryError(f"the query is nested more than {MAX_NESTING} levels deep")


def checked(text: str) -> str:
    """The query, spelt so that the engine reads it."""
    if _complaint(text) is not None and (complaint := _complaint(text := respelt(text))) is not None:
        raise _syntax_error(text, complaint)
    refuse_service(text)
    return text


def refuse_service(text: str) -> None:
    """Only the engine's own parser knows a keyword from a name. A name survives respelling; a keyword not."""
    renamed, changes = _V_OF_SERVICE.subn(lambda v: "q" if v[0] == "v" else "Q", text)
    if changes and _complaint(renamed) is not None and _complaint(text) is None:
        raise QueryError("SERVICE is refused; the operator can add an endpoint as a peer")


def _syntax_error(text: str, complaint: str) -> SparqlSyntaxError:
    """The engine names the furthest place that it tried, so the outline's is better where it has one."""
    found = _ENGINE_ERROR.match(complaint)
    if not found:
        return SparqlSyntaxError(complaint.partition("\n")[0], 1, 1)
    line, column = int(found[1]), int(found[2])
    try:
        outline(text)
    except SparqlSyntaxError as error:
        if (error.line, error.column) <= (line, column):
            return error
    remark = _ENGINE_REMARK.search(found[3])
    return SparqlSyntaxError(remark[1] if remark else "the query cannot be read up to here", line, column)


def _complaint(text: str) -> str | None:
    """The engine parses before it looks at `default_graph`, so a wrong one stops it from evaluating."""
    try:
        Store().query(text, prefixes=PREFIXES, default_graph=0)  # type: ignore[arg-type]
    except SyntaxError as error:
        return str(error)
    except ValueError:
        pass
    return None
