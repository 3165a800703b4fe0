"""Drawn programs on drawn graphs: every way of answering gives what the definition gives."""

from hypothesis import given, settings
from hypothesis import strategies as st
from pyoxigraph import Quad, RdfFormat, Store, Variable

from protocols.qel import as_sparql, evaluate, needed_triples, parse
from protocols.qel.conditions import as_filter
from protocols.qel.program import QUERY, TRIPLE, Role

PREFIXES = {"": "http://example.org/", "xsd": "http://www.w3.org/2001/XMLSchema#"}
NODES = [":a", ":b", ":c"]
LITERALS = ["'ab'", "'Ab'@en", "1", "2.5", "'1'", "'2020'^^xsd:gYear"]
PROPERTIES = [":p", ":q"]
DRAWS = settings(max_examples=max(600, settings.default.max_examples))


def graph(random):
    store = Store()
    lines = [f"@prefix {name}: <{iri}> ." for name, iri in PREFIXES.items()]
    for _ in range(random.randint(5, 16)):
        value = random.choice([*NODES, "_:n"] if random.random() < 0.7 else LITERALS)
        lines.append(f"{random.choice([*NODES, '_:n'])} {random.choice(PROPERTIES)} {value} .")
    store.load("\n".join(lines), RdfFormat.TURTLE)
    return store


def body(random, callable_, lower):
    def term(variables, constants):
        return random.choice(variables if variables and random.random() < 0.85 else constants)

    def atom(mark, variables, predicates):
        if predicates and random.random() < 0.55:
            name = random.choice(list(predicates))
            terms = [term(variables, NODES * 3 + LITERALS) for _ in range(predicates[name])]
        else:
            name = "qel:s"
            verb = random.choice(PROPERTIES * 6 + variables)
            terms = [term(variables, NODES), verb, term(variables, NODES + LITERALS)]
        return f"{name}{mark}({', '.join(terms)})", {t for t in terms if t in variables}

    atoms, bound = [], set()
    for mark in [""] * random.choice([0, 1, 1, 1, 1, 1, 2, 2]) + ["*"] * random.choice([0, 0, 1, 1, 2]):
        text, used = atom(mark, list("XYZWV" if mark else "XYZ"), lower if mark else callable_)
        atoms.append(text)
        bound |= used
    variables = sorted(bound)
    if random.random() < 0.3:
        atoms.append("-" + atom("", [*variables, "_"], lower)[0])
    if random.random() < 0.3:
        test, choices = random.choice(
            [
                ("equals", variables + NODES + LITERALS),
                ("lessThan", variables + LITERALS),
                ("greaterThan", variables + LITERALS),
                ("like", ["'%b'", "'a%'", "'%'"]),
                ("nodeType", ["qel:Literal", "qel:Resource", "qel:AnonymousResource"]),
                ("dataType", ["xsd:string", "xsd:integer"]),
            ]
        )
        sign = random.choice(["", "-"])
        atoms.append(f"{sign}qel:{test}({term(variables, LITERALS)}, {random.choice(choices)})")
    random.shuffle(atoms)
    return atoms, variables


def program_text(random, recursive):
    clauses, lower = [], {}
    for name in ["r", "s", "t"][: random.randint(recursive, 3)]:
        arity = random.choice([1, 2, 2, 3])
        for number in range(random.randint(1, 2) + recursive):
            atoms, variables = body(random, lower | {name: arity} if recursive and number else lower, lower)
            head = [random.choice(variables * 6 + NODES + ["1"]) for _ in range(arity)]
            clauses.append(f"{name}({', '.join(head)}){' :- ' if atoms else ''}{', '.join(atoms)}.")
        lower[name] = arity
    variables = []
    while not variables:
        atoms, variables = body(random, lower, lower)
    columns = random.sample(variables, random.randint(1, len(variables)))
    return "\n".join([*clauses, f"?({', '.join(columns)}) :- {', '.join(atoms)}."])


def by_definition(program, store):
    """Naive evaluation by nested loops: no index, no reordering, no constants pushed down."""
    facts = {name: set() for name in program.rules} | {TRIPLE: {tuple(quad.triple) for quad in store}}

    def matches(atom, solution):
        for row in facts[atom.predicate]:
            new = dict(solution)
            for term, value in zip(atom.terms, row, strict=True):
                if isinstance(term, Variable) and term not in new:
                    new[term] = value
                elif value is None or new.get(term, term) != value:
                    break
            else:
                yield new

    def passes(test, solution):
        known = {term: solution[term] for term in test.terms if solution.get(term) is not None}
        query = f"SELECT {' '.join(map(str, known)) or '*'} {{ {as_filter(test, lambda term: term)} }}"
        return any(True for _ in store.query(query, substitutions=known))

    def consequences(rule):
        found = [{}]
        for atom in rule.having(Role.REQUIRED):
            found = [new for old in found for new in matches(atom, old)]
        for atom in rule.having(Role.OUTER):
            empty = {term: None for term in atom.terms if isinstance(term, Variable)}
            found = [new for old in found for new in list(matches(atom, old)) or [empty | old]]
        for atom in rule.having(Role.NEGATED):
            found = [old for old in found if not list(matches(atom, old))]
        found = [old for old in found if all(passes(test, old) for test in rule.conditions)]
        return {tuple(solution.get(term, term) for term in rule.head.terms) for solution in found}

    for stratum in program.strata:
        while new := [
            (name, row)
            for name in stratum
            for rule in program.rules[name]
            for row in consequences(rule) - facts[name]
        ]:
            for name, row in new:
                facts[name].add(row)
    return facts[QUERY]


@DRAWS
@given(st.randoms(use_true_random=True))
def test_the_unfolded_query_has_the_programs_answers(random):
    text, store = program_text(random, recursive=False), graph(random)
    program = parse(text, PREFIXES)
    if query := as_sparql(program):
        rows = [tuple(solution) for solution in store.query(query)]
        assert len(rows) == len(set(rows))
        assert set(rows) == set(evaluate(program, store)[1]), f"{text}\n{query}\n{store}"


@DRAWS
@given(st.randoms(use_true_random=True), st.booleans())
def test_evaluation_follows_the_definition_and_needs_only_the_needed_triples(random, recursive):
    text, store = program_text(random, recursive), graph(random)
    program = parse(text, PREFIXES)
    expected = by_definition(program, store)
    assert set(evaluate(program, store)[1]) == expected, text

    gathered = Store()
    gathered.extend(Quad(*triple) for triple in store.query(needed_triples(program)))
    assert set(gathered) <= set(store), text
    assert set(evaluate(program, gathered)[1]) == expected, text
    gathered.extend(quad for quad in sorted(store, key=str) if random.random() < 0.5)
    assert set(evaluate(program, gathered)[1]) == expected, text
