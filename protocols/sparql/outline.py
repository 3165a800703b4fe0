"""The outline of a query: its graph patterns in full, and its expressions as tokens.

A term is its SPARQL text, with `?` before a variable and every IRI absolute. Blank nodes and the steps of
simple paths become hidden variables.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

AGGREGATES = frozenset({"COUNT", "SUM", "MIN", "MAX", "AVG", "SAMPLE", "GROUP_CONCAT"})
# These give another value on another node, or at another call.
_UNPORTABLE = frozenset({"NOW", "RAND", "UUID", "STRUUID", "BNODE", "IRI", "URI", "EXISTS"})


def is_variable(term: str) -> bool:
    return term[0] == "?"


class Pattern(NamedTuple):
    subject: str
    predicate: str
    object: str

    @property
    def variables(self) -> set[str]:
        return set(filter(is_variable, self))

    def __str__(self) -> str:
        return f"{self.subject} {self.predicate} {self.object} ."


@dataclass
class Expression:
    """Keywords are in capitals. The pattern of an EXISTS is in `groups`, and not among the tokens."""

    tokens: list[str]
    groups: list["Group"] = field(default_factory=list)

    @property
    def variables(self) -> set[str]:
        return set(filter(is_variable, self.tokens))

    @property
    def portable(self) -> bool:
        """Whether its value follows from the values of its variables alone."""
        return _UNPORTABLE.isdisjoint(self.tokens)

    def __str__(self) -> str:
        return " ".join(self.tokens)


@dataclass
class Path:
    """A path that does not unfold into triple patterns."""

    subject: str
    object: str
    predicates: list[str] | None  # None: any
    may_be_empty: bool


@dataclass
class Filter:
    condition: Expression


@dataclass
class Bind:
    assignment: Expression


@dataclass
class Values:
    columns: dict[str, list[str]]  # those that have no UNDEF
    text: str


@dataclass
class Union:
    """A group that stands alone within another is a union of one."""

    branches: list["Group"]


@dataclass
class Optional:
    group: "Group"
    text: str


@dataclass
class Minus:
    group: "Group"


@dataclass
class Graph:
    group: "Group"


@dataclass
class Select:
    """A subquery, or the whole query in any of its four forms."""

    where: "Group" = field(default_factory=list)
    distinct: bool = False
    columns: list[Expression] = field(default_factory=list)  # none for `*`
    group_by: list[Expression] = field(default_factory=list)
    having: list[Expression] = field(default_factory=list)
    order: list[Expression] = field(default_factory=list)
    order_end: int = 0  # the offset in the text at which another key could follow
    limit: int | None = None
    offset: int = 0
    values: Values | None = None
    span: tuple[int, int] = (0, 0)  # its offsets in the text

    @property
    def expressions(self) -> list[Expression]:
        return [*self.columns, *self.group_by, *self.having, *self.order]

    @property
    def grouped(self) -> bool:
        aggregated = any(AGGREGATES.intersection(expression.tokens) for expression in self.expressions)
        return aggregated or bool(self.group_by or self.having)


Element = Pattern | Path | Filter | Bind | Values | Union | Optional | Minus | Graph | Select
Group = list[Element]


@dataclass
class Query:
    text: str
    form: str  # SELECT, ASK, CONSTRUCT or DESCRIBE
    select: Select
    described: list[str]
    has_dataset: bool
    hidden: str  # how hidden variables begin, and none of the query's own


def matchers(group: Group) -> Iterator[Pattern | Path]:
    """Every triple pattern and path, at any depth."""
    for element in group:
        inner: list[Group] = []
        match element:
            case Pattern() | Path():
                yield element
            case Filter(expression) | Bind(expression):
                inner = expression.groups
            case Union(branches):
                inner = branches
            case Optional(nested) | Minus(nested) | Graph(nested):
                inner = [nested]
            case Select():
                inner = [element.where, *(nested for e in element.expressions for nested in e.groups)]
        for nested in inner:
            yield from matchers(nested)
