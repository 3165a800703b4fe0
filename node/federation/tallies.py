"""When each peer can count its own solutions, so that the query only has to add the counts up."""

from typing import NamedTuple

from node.federation.ownership import is_owned
from node.federation.stars import Star, conditions_of, filters_within, variables_of
from node.query.selectivity import reach
from protocols.fragments import TALLY_COUNT, Tally, tally_key
from protocols.sparql.outline import AGGREGATES, Expression, Filter, Pattern, Query, Select, is_variable


class Tallied(NamedTuple):
    star: Star
    tally: Tally
    rows: Star  # the patterns that match the peers' counts, in the star's stead
    text: str


class _Sums(NamedTuple):
    clauses: Expression
    distinct: set[str | None]  # what each count is a count of: None for solutions, or a variable's values


def tallied(query: Query, stars: list[Star]) -> Tallied | None:
    select, group = query.select, query.select.where
    patterns = tuple(pattern for star in stars for pattern in star)
    if query.form != "SELECT" or query.has_dataset or select.values or not select.columns:
        return None
    if not all(isinstance(element, Pattern | Filter) for element in group):
        return None
    if not all(expression.portable for expression in (*select.expressions, *conditions_of(group))):
        return None
    row, count = f"{query.hidden}row", f"{query.hidden}count"
    if not (sums := _as_sums(select, variables_of(patterns), count)):
        return None
    for star in sorted(filter(is_owned, stars), key=lambda star: min(map(reach, star)), reverse=True):
        subject, others = star[0].subject, tuple(pattern for pattern in patterns if pattern not in star)
        tests = [test for test in conditions_of(group) if test not in filters_within(star, group)]
        outside = sums.clauses.variables.union(variables_of(others), *(test.variables for test in tests))
        if not is_variable(subject) or subject in outside or any(is_variable(p.predicate) for p in others):
            continue
        keys = sorted(variables_of(star) & outside)
        # Counts of subjects add up only if each group has at most one row from each peer.
        one_row_each = variables_of(others).union(keys) <= set(map(str, select.group_by))
        if sums.distinct != {None} and not (sums.distinct == {subject} and one_row_each):
            continue
        rows = (
            *(Pattern(row, tally_key(n), key) for n, key in enumerate(keys)),
            Pattern(row, TALLY_COUNT, count),
        )
        where = " ".join([*map(str, rows + others), *(f"FILTER {test}" for test in tests)])
        text = " ".join(f"{{ {where} }}" if token == "WHERE" else token for token in sums.clauses.tokens)
        return Tallied(star, Tally(tuple(keys), subjects=None not in sums.distinct), rows, text)
    return None


def _as_sums(select: Select, bound: set[str], count: str) -> _Sums | None:
    """The query around its pattern, with a SUM for each COUNT. None unless all its aggregates are counts."""
    tokens = ["SELECT DISTINCT" if select.distinct else "SELECT"]
    tokens += [*(token for column in select.columns for token in column.tokens), "WHERE"]
    for keyword, clause in (
        ("GROUP BY", select.group_by),
        ("HAVING", select.having),
        ("ORDER BY", select.order),
    ):
        tokens += (
            [keyword, *(token for expression in clause for token in expression.tokens)] if clause else []
        )
    tokens += [f"OFFSET {select.offset}", "" if select.limit is None else f"LIMIT {select.limit}"]
    distinct: set[str | None] = set()
    for place, token in reversed(list(enumerate(tokens))):
        if token not in AGGREGATES:
            continue
        match tokens[place : place + 5]:
            case ["COUNT", "(", counted, ")", *_] if counted == "*" or counted in bound:
                distinct.add(None)
                tokens[place : place + 4] = ["SUM", "(", count, ")"]
            case ["COUNT", "(", "DISTINCT", counted, ")"]:
                distinct.add(counted)
                tokens[place : place + 5] = ["SUM", "(", count, ")"]
            case _:
                return None
    return _Sums(Expression(list(filter(None, tokens))), distinct) if distinct else None
