"""The parts of a parsed program."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto

from pyoxigraph import Literal, NamedNode, Variable

from protocols.qel.errors import Place

QEL = "http://www.edutella.org/qel#"
QUERY = "?"
TRIPLE = "qel:s"
MEMBER = "qel:member"

Constant = NamedNode | Literal
Term = Variable | Constant


class Role(Enum):
    REQUIRED = auto()
    OUTER = auto()
    NEGATED = auto()


@dataclass(frozen=True)
class Atom:
    """A triple pattern, or a use of a predicate that rules define."""

    predicate: str
    terms: tuple[Term, ...]
    place: Place
    role: Role = Role.REQUIRED


@dataclass(frozen=True)
class Condition:
    """A built-in that tests values, as a SPARQL expression with `{0}` and `{1}` for its terms."""

    template: str
    terms: tuple[Term, ...]
    place: Place


@dataclass(frozen=True)
class Rule:
    head: Atom
    atoms: tuple[Atom, ...] = ()
    conditions: tuple[Condition, ...] = ()

    def having(self, role: Role) -> list[Atom]:
        return [atom for atom in self.atoms if atom.role is role]

    def substitute(self, values: Mapping[Term, Term]) -> "Rule":
        def terms(part: Atom | Condition) -> tuple[Term, ...]:
            return tuple(values.get(term, term) for term in part.terms)

        return Rule(
            replace(self.head, terms=terms(self.head)),
            tuple(replace(atom, terms=terms(atom)) for atom in self.atoms),
            tuple(replace(condition, terms=terms(condition)) for condition in self.conditions),
        )


@dataclass(frozen=True)
class Program:
    """A safe, stratified program, less the rules that its query does not use."""

    variables: tuple[str, ...]
    rules: Mapping[str, tuple[Rule, ...]]
    # Groups of predicates that depend on each other, each after those that it uses.
    strata: tuple[tuple[str, ...], ...]
    recursive: bool


def variables_of(parts: Iterable[Atom | Condition]) -> set[Variable]:
    return {term for part in parts for term in part.terms if isinstance(term, Variable)}


def is_anonymous(variable: Variable) -> bool:
    return variable.value.startswith("_")
