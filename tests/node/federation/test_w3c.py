"""The W3C's query tests, with each test's data split over three plain endpoints."""

import re
from collections import Counter
from contextlib import ExitStack
from urllib.parse import urlencode

import pytest
from pyoxigraph import Store

from node.query.errors import QueryError
from node.query.guard import checked
from protocols.sparql.parser import outline
from protocols.sparql.scanner import SparqlSyntaxError
from tests.nodes import started
from tests.querying import w3c
from tests.querying.endpoints import Endpoint
from tests.querying.results import ACCEPT, canonical, plain, read

# Those that pyoxigraph fails on the whole data in one store, by the reason.
ENGINE_FAULTS = {}
SYNTAX_FAULTS = set()


@pytest.fixture(scope="module")
def cases(shared):
    return [case for name in w3c.MANIFESTS for case in w3c.cases(shared / "standards" / "sparql" / name)]


def _out_of_scope(case):
    text = re.sub(r"<[^ >]*>|#.*", "", case.query)
    for keyword in ("SERVICE", "FROM"):
        if re.search(rf"\b{keyword}\b(?!:)", text, re.IGNORECASE):
            return keyword
    return "named graphs" if case.named_graphs else None


def _is_right(answer, case):
    ordered = bool(outline(case.query).select.order)
    return canonical(answer, ordered) == canonical(w3c.expected(case.result), ordered)


def test_what_one_store_passes_the_federation_passes(cases, tmp_path):
    verdicts, wrong, engine_faults = Counter(), [], set()
    with ExitStack() as stack:
        endpoints = [stack.enter_context(Endpoint()) for _ in range(3)]
        node = stack.enter_context(started(tmp_path / "home", *(f"--peer={e.url}" for e in endpoints)))
        node.await_peers(3)
        for case in (case for case in cases if case.kind == "QueryEvaluationTest"):
            if reason := _out_of_scope(case):
                verdicts[reason] += 1
                continue
            triples, whole = [triple for path in case.data for triple in w3c.triples_in(path)], Store()
            whole.extend(triples)
            try:
                passes = _is_right(plain(whole.query(case.query)), case)
            except (SyntaxError, RuntimeError):
                passes = False
            if not passes:
                engine_faults.add(case.name)
                continue
            for endpoint, part in zip(endpoints, w3c.split(triples, 3), strict=True):
                endpoint.store = part
            form = urlencode({"query": case.query, "strict": "true"}).encode()
            answer = node.request("POST", "/sparql", form, {"Accept": ACCEPT})
            if answer.status == 200 and _is_right(read(answer.body), case):
                verdicts["passed"] += 1
            else:
                wrong.append((case.name, answer.status, answer.text[:400]))
    print(*wrong, sep="\n")
    assert wrong == []


def test_syntax(cases):
    misjudged = set()
    for case in (case for case in cases if "Syntax" in case.kind):
        try:
            checked(case.query)
            outline(case.query)
            valid = True
        except SparqlSyntaxError:
            valid = False
        except QueryError as refusal:
            valid = "SERVICE" in str(refusal)
        if valid != case.kind.startswith("Positive"):
            misjudged.add(case.name)
    assert misjudged == SYNTAX_FAULTS
