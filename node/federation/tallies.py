"""When each peer can count its own solutions, so that the query only has to add the counts up.

That serves DISTINCT too, which needs each combination of values once.
"""

from itertools import dropwhile
from typing import NamedTuple

from node.federation.ownership import LABEL, is_owned
from node.federation.stars import Star, conditions_of, filters_within, stars_of, variables_of
from node.query.selectivity import reach
from protocols.fragments import TALLY_COUNT, TALLY_TERMS, Tally, tally_key
from protocols.sparql.outline import (
    AGGREGATES,
    Expression,
    Filter,
    Optional,
    Pattern,
    Query,
    Select,
    Values,
    is_variable,
    matchers,
)
from protocols.sparql.scanner import variables_in


class Tallied(NamedTuple):
    star: Star
    tally: Tally
    rows: Star  # the patterns that match the peers' counts, in the star's stead
    text: str  # in the SELECT's stead
    labels: Pattern | None  # peers repeat each other's labels, so those are fetched and counted once


class _Sums(NamedTuple):
    clauses: Expression
    of_solutions: bool
    of_subjects: bool


def tallied(query: Query, select: Select) -> Tallied | None:
    if not _has_plain_shape(select) or query.has_dataset or query.described:
        return None
    stars = sorted(stars_of(select.where, False), key=lambda star: min(map(reach, star)), reverse=True)
    return next(filter(None, (_tallied(query, select, star) for star in stars)), None)


def _has_plain_shape(select: Select) -> bool:
    group = select.where
    tail = dropwhile(lambda element: not isinstance(element, Optional), group)
    return (
        bool(select.columns and (select.distinct or select.grouped) and not select.values)
        and all(isinstance(element, Pattern | Filter | Values | Optional) for element in group)
        and not any(isinstance(element, Pattern) for element in tail)
        and all(expression.portable for expression in (*select.expressions, *conditions_of(group)))
    )


def _tallied(query: Query, select: Select, star: Star) -> Tallied | None:
    group, subject = select.where, star[0].subject
    row, count = f"{query.hidden}row", f"{query.hidden}count"
    others = tuple(part for part in group if isinstance(part, Pattern) and part not in star)
    sums = _as_sums(select, subject, variables_of(star + others), count)
    if not sums or not is_variable(subject) or _would_see_counts(query, select, star):
        return None
    kept = " ".join(part.text for part in group if isinstance(part, Values | Optional))
    within = filters_within(star, group)
    tests = [test for test in conditions_of(group) if test not in within]
    joined = variables_of(others) | variables_in(kept)
    outside = sums.clauses.variables.union(joined, *(test.variables for test in tests))
    if subject in outside or "SELECT" in kept.upper():  # a subquery's text may get edits of its own
        return None
    keys = sorted(variables_of(star) & outside)
    # Counts of subjects add up only if each group has at most one row from each peer.
    one_row_each = joined.union(keys) <= set(map(str, select.group_by)) and not kept
    if sums.of_subjects and (sums.of_solutions or not one_row_each or not is_owned(star)):
        return None
    rows = (Pattern(row, TALLY_COUNT, count), *(Pattern(row, tally_key(n), k) for n, k in enumerate(keys)))
    where, labels = " ".join(map(str, rows + others)), None
    if sums.of_solutions and not is_owned(star):
        verb = star[0].predicate
        if others or kept or select is not query.select or star[0].count(verb) > 1 or verb == LABEL:
            return None
        labels = star[0]._replace(predicate=LABEL)
        each_once = f"{labels} BIND({LABEL} AS {verb}) BIND(1 AS {count}) {_filters(within)}"
        where = f"{{ {where} }} UNION {{ {each_once} }}"
    where = f"{{ {where} {kept} {_filters(tests)} }}"
    text = " ".join(where if token == "WHERE" else token for token in sums.clauses.tokens)
    return Tallied(star, Tally(tuple(keys), subjects=sums.of_subjects), rows, text, labels)


def _filters(tests: list[Expression]) -> str:
    return " ".join(f"FILTER {test}" for test in tests)


def _would_see_counts(query: Query, select: Select, star: Star) -> bool:
    """The counts lie among the gathered triples, where no other part of the query may find them."""
    replaced = {id(part) for part in select.where if part in star}
    for matcher in matchers([query.select]):
        if id(matcher) in replaced:
            continue
        if isinstance(matcher, Pattern):
            verbs = [matcher.predicate]
        else:
            verbs = (not matcher.may_be_empty and matcher.predicates) or ["?any"]
        if any(is_variable(verb) or verb.startswith(TALLY_TERMS) for verb in verbs):
            return True
    return False


def _as_sums(select: Select, subject: str, bound: set[str], count: str) -> _Sums | None:
    """The query around its pattern, with a SUM for each COUNT. None if repeats matter to anything else."""
    tokens = ["SELECT DISTINCT" if select.distinct else "SELECT"]
    tokens += [*(token for column in select.columns for token in column.tokens), "WHERE"]
    clauses = {"GROUP BY": select.group_by, "HAVING": select.having, "ORDER BY": select.order}
    for keyword, clause in clauses.items():
        tokens += [keyword] * bool(clause) + [token for expression in clause for token in expression.tokens]
    tokens += [f"OFFSET {select.offset}", "" if select.limit is None else f"LIMIT {select.limit}"]
    of_solutions = of_subjects = False
    for place, token in reversed(list(enumerate(tokens))):
        match tokens[place : place + 5] if token in AGGREGATES else None:
            case ["COUNT", "(", counted, ")", *_] if counted == "*" or counted in bound:
                of_solutions, tokens[place : place + 4] = True, ["SUM", "(", count, ")"]
            case ["COUNT", "(", "DISTINCT", counted, ")"] if counted == subject:
                of_subjects, tokens[place : place + 5] = True, ["SUM", "(", count, ")"]
            case [_, "(", "DISTINCT", "*", _]:
                return None
            case None | ["MIN" | "MAX" | "SAMPLE", *_] | [_, "(", "DISTINCT", *_]:
                pass
            case _:
                return None
    return _Sums(Expression(list(filter(None, tokens))), of_solutions, of_subjects)
