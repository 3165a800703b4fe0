"""Who may say what. A node speaks of the IRIs under its base, and labels topics."""

from collections.abc import Iterable

from protocols.namespaces import SKOS
from protocols.sparql.outline import Pattern, is_variable

LABEL = f"<{SKOS}prefLabel>"


def may_label(pattern: Pattern) -> bool:
    return pattern.predicate == LABEL or is_variable(pattern.predicate)


def is_owned(patterns: Iterable[Pattern]) -> bool:
    """Whether, among nodes, only the subject's owner can match all of a star's patterns."""
    return not all(map(may_label, patterns))


class Owners:
    def __init__(self, bases: Iterable[str]) -> None:
        # One node's base may lie under another's, on a shared host. The longer one decides.
        self._prefixes = tuple(sorted({f"<{base}/" for base in bases}, key=len, reverse=True))

    def of(self, term: str) -> str | None:
        if not term.startswith(self._prefixes):
            return None
        return next(prefix for prefix in self._prefixes if term.startswith(prefix))[1:-1]
