"""The checks that give a program one finite answer: defined predicates, safety and stratification."""

from collections import defaultdict
from collections.abc import Mapping

from protocols.qel.conditions import member_rule
from protocols.qel.errors import QelSyntaxError, UnsafeRuleError, UnstratifiedError
from protocols.qel.program import (
    MEMBER,
    QUERY,
    TRIPLE,
    Atom,
    Condition,
    Program,
    Role,
    Rule,
    is_anonymous,
    variables_of,
)


def analyse(clauses: list[Rule], query: Atom) -> Program:
    rules: dict[str, list[Rule]] = {MEMBER: [member_rule(query.place)]}
    for rule in clauses:
        rules.setdefault(rule.head.predicate, []).append(rule)
    for rule in clauses:
        _check_uses(rule, rules)
        _check_safety(rule)
    uses = {
        name: {atom.predicate for rule in group for atom in rule.atoms} - {TRIPLE}
        for name, group in rules.items()
    }
    reach = {name: _reachable(name, uses) for name in rules}
    for rule in clauses:
        _check_stratification(rule, reach)

    # Predicates reach the same set exactly when they depend on each other, and a user reaches more.
    strata = defaultdict(list)
    used = [name for name in rules if name in reach[QUERY]]
    for name in sorted(used, key=lambda name: len(reach[name])):
        strata[reach[name]].append(name)
    return Program(
        variables=tuple(term.value for term in query.terms),
        rules={name: tuple(rules[name]) for name in used},
        strata=tuple(map(tuple, strata.values())),
        recursive=any(uses[names[0]].intersection(names) for names in strata.values()),
    )


def _reachable(start: str, uses: Mapping[str, set[str]]) -> frozenset[str]:
    found, waiting = {start}, [start]
    while waiting:
        new = uses[waiting.pop()] - found
        found |= new
        waiting += new
    return frozenset(found)


def _check_uses(rule: Rule, rules: Mapping[str, list[Rule]]) -> None:
    for atom in (rule.head, *rule.atoms):
        if atom.predicate == TRIPLE:
            continue
        if atom.predicate not in rules:
            reason = f"no rule defines {atom.predicate}; a triple is matched by qel:s(S, P, O)"
            raise QelSyntaxError(reason, atom.place)
        arity = len(rules[atom.predicate][0].head.terms)
        if len(atom.terms) != arity:
            reason = f"{atom.predicate} is defined with {arity} argument(s), but has {len(atom.terms)} here"
            raise QelSyntaxError(reason, atom.place)


def _check_safety(rule: Rule) -> None:
    bound = variables_of(atom for atom in rule.atoms if atom.role is not Role.NEGATED)
    parts: list[Atom | Condition] = [rule.head, *rule.conditions, *rule.having(Role.NEGATED)]
    for part in parts:
        negated = isinstance(part, Atom) and part.role is Role.NEGATED
        unbound = variables_of([part]) - bound
        names = {"_" if is_anonymous(v) else v.value for v in unbound if not (negated and is_anonymous(v))}
        if names:
            raise UnsafeRuleError(
                f"in {_title(rule)}, nothing gives a value to {', '.join(sorted(names))}; "
                "a variable must occur in an atom of the body that is neither negated nor a test"
                + (" (write _ for 'any value')" if negated else ""),
                part.place,
            )


def _check_stratification(rule: Rule, reach: Mapping[str, frozenset[str]]) -> None:
    for atom in rule.atoms:
        if atom.role is not Role.REQUIRED and rule.head.predicate in reach.get(atom.predicate, ()):
            how = f"-{atom.predicate}"
            if atom.role is Role.OUTER:
                how = f"{atom.predicate}*, and an outer join asks what is absent, as negation does"
            raise UnstratifiedError(f"{rule.head.predicate} depends on itself through {how}", atom.place)


def _title(rule: Rule) -> str:
    return "the query" if rule.head.predicate == QUERY else f"the rule for {rule.head.predicate}"
