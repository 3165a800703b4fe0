"""Spellings that SPARQL allows and the engine does not read."""

import re

from protocols.sparql.scanner import IRI, STRING

_GAP = r"(?:\s|\#[^\r\n]*+)++"
# Strings, IRIs, comments and names are matched too, so that nothing within them is.
_SPELLING = re.compile(
    rf"""(?P<call>COALESCE|CONCAT)(?P<gap>{_GAP})\(
    |(?P<boolean>true|false)(?![-\w:])
    |{STRING}|{IRI}|["'\#][^\r\n]*|[?$@\w:](?:[-\w:%]|\\.)*+""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)


def respelt(text: str) -> str:
    """`CONCAT (` becomes `CONCAT( ` and `TRUE` `true`. All else keeps its line and column."""
    return _SPELLING.sub(_respelt, text)


def _respelt(found: re.Match[str]) -> str:
    if found["call"]:
        return f"{found['call']}({found['gap']}"
    return found[0].lower() if found["boolean"] else found[0]
