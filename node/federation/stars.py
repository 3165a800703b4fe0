"""Sorts a group's triple patterns into stars: sets that one node can match alone."""

from collections import defaultdict

from node.federation.ownership import is_owned, may_label
from protocols.sparql.outline import Expression, Filter, Group, Pattern

Star = tuple[Pattern, ...]


def variables_of(star: Star) -> set[str]:
    return {variable for pattern in star for variable in pattern.variables}


def stars_of(group: Group, with_endpoints: bool) -> list[Star]:
    by_subject: defaultdict[str, list[Pattern]] = defaultdict(list)
    for pattern in dict.fromkeys(element for element in group if isinstance(element, Pattern)):
        by_subject[pattern.subject].append(pattern)
    stars: list[Star] = []
    for patterns in by_subject.values():
        # Many nodes label a topic, and a plain endpoint may say the rest about it.
        apart = [p for p in patterns if may_label(p)] if with_endpoints or not is_owned(patterns) else []
        stars += [(pattern,) for pattern in apart]
        if together := tuple(pattern for pattern in patterns if pattern not in apart):
            stars.append(together)
    return stars


def conditions_of(group: Group) -> list[Expression]:
    return [element.condition for element in group if isinstance(element, Filter)]


def filters_within(star: Star, group: Group) -> list[Expression]:
    """The group's filters that the star's own variables decide."""
    variables = variables_of(star)
    return [test for test in conditions_of(group) if test.portable and test.variables <= variables]
