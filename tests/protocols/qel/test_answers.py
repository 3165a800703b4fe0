"""Programs with known answers, each answered by evaluation and, if it unfolds, as SPARQL."""

import re
from pathlib import Path

import pytest
from pyoxigraph import RdfFormat, Store

from protocols.namespaces import PREFIXES
from protocols.qel import as_sparql, evaluate, looks_like_qel, parse

NAMES = PREFIXES | {"": "https://node.example.edu/courses/"}
DATA = """
:exam dcterms:type em:Exam ; dcterms:title "Algebra final"@en ; dcterms:date "2021" ; :pages 9 ;
    dcterms:isPartOf :unit .
:notes dcterms:type em:Lecture ; dcterms:title "Rings (100%)" ; dcterms:description "Abstract algebra" ;
    dcterms:date "2019" ; :pages 12 .
:sheet dcterms:type em:Assignment ; dcterms:title "Bayes' rule" .
:unit dcterms:isPartOf :cs-229 .
:list rdf:_1 :exam ; rdf:_2 :notes ; rdf:first :sheet ; :owner [] .
"""
WITHIN = """
within(X, Y) :- qel:s(X, dcterms:isPartOf, Y).
within(X, Z) :- qel:s(X, dcterms:isPartOf, Y), within(Y, Z).
"""


def answers(text, data=DATA):
    store = Store()
    store.load("".join(f"@prefix {name}: <{iri}> ." for name, iri in NAMES.items()) + data, RdfFormat.TURTLE)
    assert looks_like_qel(text)
    program = parse(text, NAMES)
    rows = evaluate(program, store)[1]
    query = as_sparql(program)
    assert (query is None) == program.recursive
    if query:
        assert {tuple(solution) for solution in store.query(query)} == set(rows)
    return sorted(
        " ".join(term.value.removeprefix(NAMES[""]) if term else "-" for term in row) for row in rows
    )


def test_the_examples_of_the_manual():
    manual = (Path(__file__).parents[3] / "docs" / "qel.md").read_text()
    assert [answers(text) for text in re.findall(r"```prolog\n(.*?)```", manual, re.DOTALL)] == [
        ["exam Algebra final"],
        ["exam", "notes"],
        ["notes 2019", "sheet -"],
        ["exam", "unit"],
    ]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("qel:s(X, dcterms:title, T), qel:like(T, 'algebra')", []),
        ("qel:s(X, dcterms:title, T), qel:like(T, 'algebra%')", ["exam"]),
        (r"qel:s(X, dcterms:title, T), qel:like(T, '%(100\%)')", ["notes"]),
        ("qel:s(X, dcterms:title, T), -qel:like(T, '%final')", ["notes", "sheet"]),
        ("qel:s(X, dcterms:title, T), qel:equals(T, 'Algebra final')", ["exam"]),
        ("qel:s(X, dcterms:title, 'Algebra final'@en)", ["exam"]),
        ("qel:s(X, dcterms:title, 'Bayes'' rule')", ["sheet"]),
        ("qel:s(X, :pages, N), qel:lessThan(N, 10)", ["exam"]),
        ("qel:s(X, :pages, 09)", ["exam"]),
        ("qel:s(X, dcterms:date, D), qel:greaterThan(D, 2020)", ["exam"]),
        ("qel:s(X, dcterms:date, D), qel:lessThan(D, '2020-01')", ["notes"]),
        ("qel:s(X, _, V), qel:dataType(V, xsd:integer)", ["exam", "notes"]),
        ("qel:s(X, _, V), qel:nodeType(V, qel:AnonymousResource)", ["list"]),
        ("qel:s(:notes, _, X), qel:nodeType(X, qel:Literal), qel:like(X, '1%')", ["12"]),
        ("qel:member(:list, X)", ["exam", "notes"]),
        ("qel:s(X, dcterms:title, _), -qel:member(:list, X)", ["sheet"]),
        ("qel:s(X, dcterms:title, _), -qel:s(X, dcterms:date, _)", ["sheet"]),
        ("qel:s*(X, :pages, N), qel:s(X, dcterms:title, _), -qel:lessThan(N, 10)", ["notes", "sheet"]),
    ],
)
def test_built_ins_and_negation(body, expected):
    assert answers(f"?(X) :- {body}.") == expected


def test_prefixes_facts_and_comments():
    text = """@prefix t: <http://purl.org/dc/terms/> .
        @prefix q: <http://www.edutella.org/qel#> .
        set(em:Exam). set(em:Assignment).  % work that is marked
        ?(X) :- q:s(X, t:type, K), set(K)."""
    assert answers(text) == ["exam", "sheet"]


def test_recursion_ends_on_a_cycle_and_can_be_negated():
    assert answers(WITHIN + "?(X) :- within(X, X).", DATA + ":cs-229 dcterms:isPartOf :unit .") == [
        "cs-229",
        "unit",
    ]
    assert answers(WITHIN + "?(X) :- qel:s(X, dcterms:title, _), -within(X, :cs-229).") == ["notes", "sheet"]


def test_mutual_recursion_down_a_long_chain():
    text = """even(:n0). odd(Y) :- even(X), qel:s(X, :next, Y). even(Y) :- odd(X), qel:s(X, :next, Y).
        ?(X) :- odd(X)."""
    chain = "".join(f":n{n} :next :n{n + 1} ." for n in range(2000))
    assert answers(text, chain) == sorted(f"n{n}" for n in range(1, 2000, 2))


def test_a_string_stays_text_in_sparql():
    assert answers(r"""?(X) :- qel:s(X, :note, '" } \\u0022 #').""", r':a :note "\" } \\u0022 #" .') == ["a"]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }",
        "PREFIX a: <x:> ASK { }",
        "# ?(X)\nDESCRIBE <x:>",
        "select ?x {}",
        "",
    ],
)
def test_sparql_is_not_taken_for_qel(query):
    assert not looks_like_qel(query)
