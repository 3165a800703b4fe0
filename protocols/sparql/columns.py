"""The columns of `SELECT *`. The engine lists them by name, and people expect them as they wrote them."""

import re

from protocols.sparql.scanner import IRI, STRING

_WORDS = re.compile(rf"""([?$]?[\w:]+|[*{{(])|{STRING}|{IRI}|["'#][^\r\n]*""", re.DOTALL)


def written_order(text: str, names: list[str]) -> list[str]:
    """The names of a query's columns, in the order in which they are to be shown."""
    if "*" not in text or len(names) < 2:
        return names
    words = filter(None, (found[1] for found in _WORDS.finditer(text)))
    if next((word for word in words if word[0] in "*?$("), None) != "*":
        return names
    written = [word[1:] for word in words if word[0] in "?$"]
    places = {name: place for place, name in enumerate(dict.fromkeys(written + names))}
    return sorted(names, key=places.__getitem__)
