"""Drawn queries on drawn records: the federation must answer as one store with everything does."""

from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from random import Random
from urllib.parse import urlencode

import pytest
from pyoxigraph import RdfFormat, Store

from node.federation import planner, routing, stars, tallies, top_k
from node.federation.plan import Rewrite
from node.query import fragments
from node.query.answer import Question
from protocols import qel
from protocols.namespaces import PREFIXES
from protocols.peer.summary import Summary
from protocols.sparql.outline import Filter
from tests.nodes import NodeProcess, store
from tests.querying.drawing import Drawn, QueryDrawer, draw_entries
from tests.querying.results import ACCEPT, bag, read
from tests.querying.trials import World


@pytest.fixture(scope="module")
def worlds(tmp_path_factory):
    return [World(tmp_path_factory.mktemp("world"), seed) for seed in range(4)]


def test_real_nodes_answer_as_the_union_does(tmp_path):
    random, union, used = Random(7), Store(), Counter()
    with ExitStack() as stack:
        first = stack.enter_context(NodeProcess(tmp_path / "0", network="exact"))
        others = (NodeProcess(tmp_path / name, "--peer", first.url, network="exact") for name in "12")
        nodes = [first, *map(stack.enter_context, others)]
        entries, iris = draw_entries(random, [node.url for node in nodes], 20)
        for node in nodes:
            store(node.home, entries[node.url])
            union.load(node.await_peers(2).get("/dump.nt").body, RdfFormat.N_TRIPLES)
        drawer = QueryDrawer(random, iris)
        for query in (drawer.query() for _ in range(120)):
            form = urlencode({"query": query.text, "strict": "true"}).encode()
            answer = first.request("POST", "/sparql", form, {"Accept": ACCEPT})
            assert answer.status == 200, answer.text
            assert query.agrees(read(answer.body), union), query.text
            used.update(planner.plan(Question(query.text), with_endpoints=False).rewrites)
    assert min(used[rewrite] for rewrite in Rewrite) >= 3


@pytest.mark.parametrize("seed", range(4))
async def test_nodes_and_plain_endpoints_answer_as_the_union_does(worlds, seed):
    for query in worlds[seed].queries(100):
        assert await worlds[seed].agrees(query), query.text


def _wrapped(monkeypatch, owner, name, change):
    original = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: change(original(*arguments), *arguments))


def _every_filter(found, star, group):
    return [part.condition for part in group if isinstance(part, Filter) and part.condition.portable]


BREAKAGES = {
    "stars across owners": (stars, "may_label", lambda *_: False),
    "filters on other variables": (planner, "filters_within", _every_filter),
    "a value left out": (planner, "_constants", lambda found, _: {
        name: replace(domain, constants=domain.constants[1:]) for name, domain in found.items()
    }),
    "a binding left out": (routing, "_values", lambda found, step, _: (found and step.domain.probes and found[1:]) or found),
    "bindings from one branch": (planner, "_either", lambda _, domains: domains[0]),
    "a subject left out": (fragments, "_subjects", lambda found, _: sorted(found)[1:]),
    "top k, one short": (planner, "top_k", lambda top, *_: top and top._replace(limit=top.limit - 1)),
    "top k under any filter": (top_k, "conditions_of", lambda *_: []),
    "a ranking upside down": (fragments, "ranking", lambda found, *_: found and found._replace(rows=found.rows[::-1])),
    "solutions tallied for subjects": (tallies, "_as_sums", lambda sums, *_: sums and sums._replace(distinct={None})),
    "a summary that forgets": (Summary, "may_hold", lambda held, _, verb, value: held and "Logic" not in str(value)),
}  # fmt: skip


@pytest.mark.parametrize("name", BREAKAGES)
async def test_the_trials_notice_a_broken_rewrite(worlds, monkeypatch, name):
    _wrapped(monkeypatch, *BREAKAGES[name])
    for world in worlds:
        for query in world.queries(400):
            if not await world.agrees(query):
                return
    pytest.fail("every answer was still right")


@pytest.mark.parametrize(
    "program",
    [
        "?(X, D) :- qel:s(X, dcterms:type, K), -qel:equals(K, em:Exam), qel:s*(X, dcterms:date, D).",
        """text(X, V) :- qel:s(X, dcterms:title, V).
        text(X, V) :- qel:s(X, dcterms:subject, T), qel:s(T, skos:prefLabel, V).
        ?(X) :- text(X, V), qel:like(V, '%o%'), -qel:s(X, dcterms:type, em:Exam).""",
        """from(X, Y) :- qel:s(X, dcterms:source, Y).
        from(X, Z) :- qel:s(X, dcterms:source, Y), from(Y, Z).
        ?(A, B) :- from(X, Y), qel:s(X, dcterms:title, A), qel:s(Y, dcterms:title, B), -from(Y, X).""",
    ],
)
async def test_qel_goes_through_the_same_federation(worlds, program):
    world = worlds[0]
    names, rows = qel.evaluate(qel.parse(program, PREFIXES), world.union)
    expected = [
        {name: term for name, term in zip(names, row, strict=True) if term is not None} for row in rows
    ]
    assert expected
    assert bag(await world.federation.ask(program, qel=True)) == bag(expected)


@pytest.mark.parametrize(
    "text",
    [
        "SELECT * { ?r dcterms:title ?t LATERAL { SELECT ?r ?d { ?r dcterms:date ?d } } }",
        "SELECT ?r { ?r dcterms:title ?t FILTER(false) }",
        "SELECT * { ?r dcterms:title ?h0_0 ; dcterms:subject [] }",
        "SELECT*{?r dcterms:date?d;dcterms:date?e.FILTER(?d<=?e&&?e>=?d)}",
        'BASE <http://purl.org/dc/x/> SELECT * { ?r <../terms/titl\\u0065> """Notes""" }',
        "PREFIX dcterms: <http://schema.org/> SELECT * { $r dcterms:name ?n # } ?r dcterms:x ?n\n }",
        "SELECT * { VALUES ?t { <https://en.wikipedia.org/wiki/Logic> 'Notes' <urn:x> } ?t dcterms:source* ?u }",
        "SELECT * { ?r dcterms:type em:Exam { ?s dcterms:type em:Lecture OPTIONAL { ?s dcterms:source ?r } } }",
        "SELECT (COUNT(*) AS ?n) FROM <urn:nothing> { ?r dcterms:title ?t }",
        "SELECT (COUNT(*) AS ?n) (COUNT(?t) AS ?m) { ?r dcterms:title ?t FILTER(?t = 'none') }",
        "SELECT ?l (COUNT(*) AS ?n) { ?r dcterms:subject/skos:prefLabel ?l } GROUP BY ?l HAVING (COUNT(*) > 1)",
        "SELECT ?y (COUNT(?r) AS ?n) { ?r dcterms:date ?d } GROUP BY (SUBSTR(STR(?d), 4) AS ?y)",
        "SELECT * { ?r em:assertion [ em:confidence 0.80 ] }",
        "DESCRIBE <https://en.wikipedia.org/wiki/Logic> <https://other.example/1>",
    ],
)
async def test_corners_of_the_language(worlds, text):
    for world in worlds[:2]:
        assert await world.agrees(Drawn(text))


async def test_pages_of_a_tied_order_neither_skip_nor_repeat(worlds):
    text = "SELECT * { ?r dcterms:date ?d ; dcterms:subject ?t } ORDER BY DESC(?d)"
    everything, paged = await worlds[0].federation.ask(text), []
    for offset in range(0, len(everything), 3):
        paged += await worlds[0].federation.ask(f"{text} LIMIT 3 OFFSET {offset}")
    assert len(everything) > 9
    assert bag(paged) == bag(everything)
