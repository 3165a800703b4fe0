"""When each peer need send only its first solutions."""

from collections import Counter
from typing import NamedTuple

from node.federation.stars import Star, conditions_of, filters_within, variables_of
from protocols.sparql.outline import (
    Bind,
    Filter,
    Optional,
    Pattern,
    Query,
    Select,
    is_variable,
    matchers,
)

_MOST_ROWS = 1 << 31


class TopK(NamedTuple):
    order: tuple[str, ...]
    limit: int
    tie_breakers: list[str]  # the end of `order`, which the query itself lacks


def top_k(query: Query, select: Select, star: Star) -> TopK | None:
    """Each solution of the star must give the query at least one row of its own, at the star's place."""
    limit = 1 if query.form == "ASK" and select is query.select else select.limit
    if limit is None or limit + select.offset > _MOST_ROWS or select.grouped or select.values:
        return None
    variables = variables_of(star)
    parts = [element for element in select.where if not isinstance(element, Filter)]
    if parts[: len(star)] != list(star) or not all(
        isinstance(p, Optional | Bind) for p in parts[len(star) :]
    ):
        return None
    if len(filters_within(star, select.where)) < len(conditions_of(select.where)):
        return None
    if not all(key.portable and key.variables <= variables for key in select.order):
        return None
    visible = {variable for variable in variables if not variable.startswith(query.hidden)}
    shown = set(map(str, select.columns)) or visible
    if (select.distinct and not variables <= shown) or _overlaps(query, star):
        return None
    order = [str(key) for key in select.order]
    # Ties fall alike at every peer and on every page, so that paging neither skips nor repeats a row.
    extra = sorted(visible, key=lambda variable: (variable != star[0].subject, variable)) if order else []
    return TopK((*order, *extra), limit + select.offset, extra)


def _overlaps(query: Query, star: Star) -> bool:
    """Triples fetched for another part could form a tied solution, for which the rest was not fetched."""
    everywhere: Counter[str | None] = Counter([None] * len(query.described))
    for matcher in matchers([query.select]):
        if isinstance(matcher, Pattern):
            everywhere[_predicate(matcher)] += 1
        else:
            for predicate in (not matcher.may_be_empty and matcher.predicates) or (None,):
                everywhere[predicate] += 1
    own = Counter(map(_predicate, star))
    others = everywhere - own
    return bool(others) and (None in own or None in others or not others.keys().isdisjoint(own))


def _predicate(pattern: Pattern) -> str | None:
    return None if is_variable(pattern.predicate) else pattern.predicate
