"""Pushes the constants of a call into the rules called, so that only what is asked for is derived."""

from collections import defaultdict
from dataclasses import replace

from pyoxigraph import Variable

from protocols.qel.program import QUERY, TRIPLE, Atom, Constant, Program, Role, Rule, Term, variables_of

# Calls with yet other constants share one general copy of the predicate.
MAX_COPIES = 8

_Call = tuple[Constant | None, ...]


def specialise(program: Program) -> list[list[Rule]]:
    """The rules by stratum, with a copy of each predicate for each set of constants it is called with."""
    general: _Call = (None,) * len(program.variables)
    copies: defaultdict[str, dict[_Call, str]] = defaultdict(dict, {QUERY: {general: QUERY}})
    waiting = [(QUERY, general)]

    def redirected(atom: Atom) -> Atom:
        if atom.predicate == TRIPLE:
            return atom
        known = copies[atom.predicate]
        call = tuple(None if isinstance(term, Variable) else term for term in atom.terms)
        if call not in known and len(known) >= MAX_COPIES:
            call = (None,) * len(call)
        if call not in known:
            known[call] = f"{atom.predicate} {len(known)}"
            waiting.append((atom.predicate, call))
        return replace(atom, predicate=known[call])

    rules = defaultdict(list)
    while waiting:
        name, call = waiting.pop()
        for original in program.rules[name]:
            if rule := _narrowed(original, call):
                head = replace(rule.head, predicate=copies[name][call])
                rules[name].append(Rule(head, tuple(map(redirected, rule.atoms)), rule.conditions))
    return [[rule for name in stratum for rule in rules[name]] for stratum in program.strata]


def _narrowed(rule: Rule, call: _Call) -> Rule | None:
    # A constant put into an outer join would turn "has another value" into "has none".
    required = variables_of(rule.having(Role.REQUIRED))
    values: dict[Term, Term] = {}
    for term, constant in zip(rule.head.terms, call, strict=True):
        if constant is None:
            continue
        value = values.setdefault(term, constant) if term in required else term
        if not isinstance(value, Variable) and value != constant:
            return None
    return rule.substitute(values)
