"""Stratified semi-naive evaluation over a store's default graph."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from pyoxigraph import BlankNode, DefaultGraph, Literal, NamedNode, QuerySolutions, Store, Triple, Variable

from protocols.qel.conditions import as_filter
from protocols.qel.errors import QelLimitError
from protocols.qel.program import (
    QEL,
    QUERY,
    TRIPLE,
    Atom,
    Condition,
    Program,
    Role,
    Rule,
    Term,
    variables_of,
)
from protocols.qel.specialisation import specialise

MAX_ROWS = 1_000_000

Value = NamedNode | BlankNode | Literal | Triple | None
Row = tuple[Value, ...]
# The rows that have the given values in the given columns.
_Lookup = Callable[[tuple[int, ...], Row], Iterable[Row]]


def evaluate(program: Program, store: Store) -> tuple[list[str], list[Row]]:
    """The query's variable names and its distinct rows, with None where an outer join found nothing."""
    evaluation = _Evaluation(store)
    for rules in specialise(program):
        evaluation.saturate(rules)
    return list(program.variables), list(evaluation.relations[QUERY].rows)


class _Relation:
    """Rows, with a hash index for each set of columns that they have been looked up by."""

    def __init__(self) -> None:
        self.rows: set[Row] = set()
        self.indexes: dict[tuple[int, ...], dict[Row, list[Row]]] = {}

    def extend(self, new: set[Row]) -> None:
        self.rows |= new
        for columns in self.indexes:
            self._index(columns, new)

    def lookup(self, columns: tuple[int, ...], key: Row) -> Iterable[Row]:
        if columns not in self.indexes:
            self.indexes[columns] = defaultdict(list)
            self._index(columns, self.rows)
        return self.indexes[columns].get(key, ())

    def _index(self, columns: tuple[int, ...], rows: set[Row]) -> None:
        index = self.indexes[columns]
        for row in rows:
            index[tuple([row[column] for column in columns])].append(row)


def _triples(store: Store, columns: tuple[int, ...], key: Row) -> Iterable[Row]:
    subject, predicate, value = map(dict(zip(columns, key, strict=True)).get, range(3))
    if isinstance(subject, Literal | Triple) or not isinstance(predicate, NamedNode | None):
        return ()
    quads = store.quads_for_pattern(subject, predicate, value, DefaultGraph())
    return ((quad.subject, quad.predicate, quad.object) for quad in quads)


@dataclass
class _Table:
    """The solutions of the part of a rule's body that has been joined so far."""

    variables: list[Variable]
    rows: set[Row]

    def reader(self, terms: Sequence[Term]) -> Callable[[Row], Row]:
        sources = [self.variables.index(term) if isinstance(term, Variable) else term for term in terms]
        return lambda row: tuple([row[source] if isinstance(source, int) else source for source in sources])

    def known(self, atom: Atom) -> tuple[int, ...]:
        return tuple(
            column
            for column, term in enumerate(atom.terms)
            if not isinstance(term, Variable) or term in self.variables
        )

    def join(self, atom: Atom, lookup: _Lookup, wanted: set[Variable]) -> "_Table":
        """Join, outer-join or subtract the atom's matches, and keep only the `wanted` variables."""
        columns = self.known(atom)
        key_of = self.reader([atom.terms[column] for column in columns])
        first = {
            term: atom.terms.index(term)
            for column, term in enumerate(atom.terms)
            if isinstance(term, Variable) and column not in columns
        }
        repeats = [
            (column, first[term])
            for column, term in enumerate(atom.terms)
            if isinstance(term, Variable) and first.get(term, column) != column
        ]
        kept = [variable for variable in self.variables if variable in wanted]
        added = {variable: column for variable, column in first.items() if variable in wanted}

        def extensions(key: Row) -> set[Row]:
            found = set()
            for match in lookup(columns, key) if all(value is not None for value in key) else ():
                if all(match[a] is not None and match[a] == match[b] for a, b in repeats):
                    found.add(tuple([match[column] for column in added.values()]))
                    if not added:
                        break
            if atom.role is Role.NEGATED:
                return set() if found else {()}
            return {(None,) * len(added)} if atom.role is Role.OUTER and not found else found

        keep = self.reader(kept)
        by_key = defaultdict(set)
        for row in self.rows:
            by_key[key_of(row)].add(keep(row))
        rows: set[Row] = set()
        for key, starts in by_key.items():
            ends = extensions(key)
            _check_size(len(starts) * len(ends), atom)
            rows.update(start + end for start in starts for end in ends)
            _check_size(len(rows), atom)
        return _Table([*kept, *added], rows)

    def restrict(self, test: Condition, store: Store) -> None:
        """The store's engine runs the test, so it means just what it means in an unfolded query."""
        variables = list(variables_of([test]))
        values_of = self.reader(variables)
        cases = list({values_of(row) for row in self.rows})
        # Values are handed over by functions, as blank nodes cannot be written in a query.
        names: dict[Term, Term] = {variable: Variable(f"v{n}") for n, variable in enumerate(variables)}
        binds = " ".join(f"BIND(<{QEL}value>(?case, {n}) AS ?v{n})" for n in range(len(variables)))
        solutions = store.query(
            f"SELECT ?case {{ VALUES ?case {{ {' '.join(map(str, range(len(cases))))} }} "
            f"{binds} {as_filter(test, lambda term: names.get(term, term))} }}",
            custom_functions={NamedNode(QEL + "value"): lambda i, n: cases[int(i.value)][int(n.value)]},
        )
        assert isinstance(solutions, QuerySolutions)
        passed = {cases[int(solution[0].value)] for solution in solutions}
        self.rows = {row for row in self.rows if values_of(row) in passed}


def _check_size(rows: int, atom: Atom) -> None:
    if rows > MAX_ROWS:
        raise QelLimitError(f"more than {MAX_ROWS:,} rows are derived here; narrow the query", atom.place)


class _Evaluation:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.relations: defaultdict[str, _Relation] = defaultdict(_Relation)
        self.derived = 0

    def saturate(self, rules: list[Rule]) -> None:
        """Apply a stratum's rules until nothing is new. Later rounds start from the last one's new rows."""
        users = defaultdict(list)
        for rule in rules:
            for atom in rule.having(Role.REQUIRED):
                users[atom.predicate].append((rule, atom))
        work: list[tuple[Rule, tuple[Atom, _Relation] | None]] = [(rule, None) for rule in rules]
        while work:
            news: defaultdict[str, _Relation] = defaultdict(_Relation)
            for rule, start in work:
                name = rule.head.predicate
                if rows := self.apply(rule, start) - self.relations[name].rows:
                    self.derived += len(rows)
                    _check_size(self.derived, rule.head)
                    self.relations[name].extend(rows)
                    news[name].extend(rows)
            work = [(rule, (atom, new)) for name, new in news.items() for rule, atom in users[name]]

    def apply(self, rule: Rule, start: tuple[Atom, _Relation] | None) -> set[Row]:
        table = _Table([], {()})
        atoms, tests = list(rule.atoms), list(rule.conditions)
        while table.rows and (atoms or tests):
            if test := next((t for t in tests if variables_of([t]).issubset(table.variables)), None):
                tests.remove(test)
                table.restrict(test, self.store)
                continue
            lookup: _Lookup
            if start:
                atom, lookup, start = start[0], start[1].lookup, None
            else:
                atom = _next_atom(atoms, table)
                stored = atom.predicate == TRIPLE
                lookup = partial(_triples, self.store) if stored else self.relations[atom.predicate].lookup
            atoms.remove(atom)
            wanted = variables_of([rule.head, *atoms]) | variables_of(tests)
            table = table.join(atom, lookup, wanted)
        return set(map(table.reader(rule.head.terms), table.rows)) if table.rows else set()


def _next_atom(atoms: list[Atom], table: _Table) -> Atom:
    """The required atom that is best tied down; then outer joins as written; then negations."""

    def promise(atom: Atom) -> tuple[bool, int]:
        known = table.known(atom)
        joins = any(isinstance(atom.terms[column], Variable) for column in known)
        return joins, len(known) - len(atom.terms)

    if required := [atom for atom in atoms if atom.role is Role.REQUIRED]:
        return max(required, key=promise)
    return min(atoms, key=lambda atom: atom.role is Role.NEGATED)
