"""QEL text as tokens."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from protocols.qel.errors import Place, QelSyntaxError

# Only what SPARQL allows in a variable's name, since the names head the result's columns.
_LETTER = "A-Za-zÀ-ÖØ-öø-˿Ͱ-ͽͿ-\u1fff\u3001-\ud7ff"
_WORD = f"{_LETTER}0-9_"
_LOCAL = rf"(?:[{_WORD}\-–]|%[0-9A-Fa-f]{{2}}|\\[-_~.!$&'()*+,;=/?#@%])"
_TOKEN = "|".join(
    f"(?P<{kind}>{pattern})"
    for kind, pattern in {
        "space": r"[\s\ufeff]+|[#%][^\r\n]*",
        "number": r"[+-]?[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?",
        "mark": r":-|\^\^|[-?(),.*]",
        "iri": r"<[^<>\s]*>",
        "string": r"""'(?:[^'\\\r\n]|\\.|'')*+'|"(?:[^"\\\r\n]|\\.)*+["]""",
        "at": r"@[A-Za-z]+(?:-[A-Za-z0-9]+)*",
        "prefixed": rf"(?:[{_LETTER}][{_WORD}\-]{{0,63}})?:(?!-)(?:{_LOCAL}(?:\.*+{_LOCAL})*+)?",
        "name": rf"[{_LETTER}_][{_WORD}]*",
    }.items()
)


class Token(NamedTuple):
    kind: str
    text: str
    place: Place


def tokenise(text: str) -> Iterator[Token]:
    """The tokens of `text`, ending in one of kind `end`. A punctuation mark is its own kind."""
    pattern = re.compile(_TOKEN)  # here, as its character classes would slow the import
    offset, line, line_start = 0, 1, 0
    while offset < len(text):
        place = Place(line, offset - line_start + 1)
        match = pattern.match(text, offset)
        if match is None:
            raise QelSyntaxError(_stray(text[offset]), place)
        if match.lastgroup != "space":
            yield Token(match[0] if match.lastgroup == "mark" else str(match.lastgroup), match[0], place)
        elif "\n" in match[0]:
            line += match[0].count("\n")
            line_start = offset + match[0].rindex("\n") + 1
        offset = match.end()
    yield Token("end", "", Place(line, offset - line_start + 1))


def _stray(character: str) -> str:
    if character in "'\"":
        return "this string is not closed on its line"
    if character in "‘’“”":
        return f"strings take straight quotes ('), not {character}"
    if character == "<":
        return "an IRI ends with > and has no spaces; to compare values use qel:lessThan"
    return f"unexpected character {character!r}"


def looks_like_qel(text: str) -> bool:
    """Whether `text` is meant as QEL and not as SPARQL, even if it has mistakes."""
    if text.lstrip().startswith("%"):
        return True
    tokens = tokenise(text)
    try:
        first = next(tokens)
        while first.text.lower() in ("prefix", "@prefix", "base"):
            if next(tokens).kind == "(":
                return True
            first = next(token for token in tokens if token.kind not in ("prefixed", "iri", "."))
        if first.kind == "end":
            return False
        second = next(tokens)
        if first.text.lower() == "select":
            # `SELECT (COUNT(*) AS ?n)` opens like a rule, which has no brackets within its head.
            after_head = next((token.kind for token in tokens if token.kind in ("(", ")", "?")), None)
            return second.kind == "(" and after_head == ")" and next(tokens).kind in (":-", ".")
        return first.kind == "?" or second.kind == "("
    except (QelSyntaxError, StopIteration):
        return False
