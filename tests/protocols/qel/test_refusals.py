import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyoxigraph import RdfFormat, Store

from protocols.qel import QelError, QelLimitError, as_sparql, evaluate, looks_like_qel, needed_triples, parse

PREFIXES = {"": "http://example.org/"}
ALL = "?(X) :- qel:s(X, _, _)"


@pytest.mark.parametrize(
    ("text", "opening", "detail"),
    [
        ("?(X, Y) :- qel:s(X, :p, :a).", "unsafe rule at line 1, column 1", "value to Y"),
        ("?(X) :- r(X).\nr(X) :- -qel:s(X, :p, :a).", "unsafe rule at line 2, column 1", "rule for r"),
        (f"{ALL},\n  qel:like(T, 'a').", "unsafe rule at line 2, column 3", "value to T"),
        (f"{ALL},\n-qel:s(X, :p, Y).", "unsafe rule at line 2, column 2", "write _"),
        (f"{ALL}.\nr(:a) :- -s(:a).\ns(X) :- r(X).", "unstratified negation at line 2, column 11", "-s"),
        (f"{ALL}.\nr(:a) :- r*(:a).", "unstratified negation at line 2, column 10", "outer join"),
        ("?(X) :- r(X).", "QEL syntax error at line 1, column 9", "no rule defines r"),
        ("r(:a).\r\n?(X) :- r(X, X).", "QEL syntax error at line 2, column 9", "1 argument"),
        ("?(X) :- qel:s(X, dc:title, T).", "QEL syntax error at line 1, column 18", "@prefix dc:"),
        ("?(X) :- qel:s(X, :p, ‘a’).", "QEL syntax error at line 1, column 22", "straight quotes"),
        ("?(X) :- qel:s(X, :p, 'a).", "QEL syntax error at line 1, column 22", "not closed"),
        ("?(X) :- qel:s(x, :p, X).", "QEL syntax error at line 1, column 15", "capitalised"),
        ("?(X) :- qel:s(X, :p).", "QEL syntax error at line 1, column 9", "takes 3"),
        ("?(X) :- qel:has(X).", "QEL syntax error at line 1, column 9", "none of qel:s"),
        ("r(:a).", "QEL syntax error at line 1, column 7", "no query"),
        (f"{ALL}.\n{ALL}.", "QEL syntax error at line 2, column 1", "second query"),
    ],
)
def test_a_refusal_has_a_name_and_a_place(text, opening, detail):
    with pytest.raises(QelError) as refusal:
        parse(text, PREFIXES)
    message = str(pickle.loads(pickle.dumps(refusal.value)))  # as it comes back from a worker
    assert message.startswith(opening)
    assert detail in message


@pytest.mark.parametrize(
    ("limit", "program"),
    [
        (100_000, lambda n: ALL.ljust(n)),
        (1_000, lambda n: "r(:a)." * (n - 2) + ALL),
        (64, lambda n: ALL + ", qel:s(X, _, _)" * (n - 1)),
        (32, lambda n: f"r({', '.join(['1'] * n)}). {ALL}"),
        (500, lambda n: f"{ALL}, qel:like(X, '{'a' * n}')"),
    ],
)
def test_limits(limit, program):
    assert parse(program(limit), PREFIXES).variables == ("X",)
    with pytest.raises(QelLimitError, match=f"{limit:,}"):
        parse(program(limit + 1), PREFIXES)


def test_too_many_rows_are_refused():
    store = Store()
    store.load("".join(f"<x:{n}> <x:p> 1 ." for n in range(1001)), RdfFormat.TURTLE)
    with pytest.raises(QelLimitError, match="1,000,000"):
        evaluate(parse("?(X, Y) :- qel:s(X, _, _), qel:s(Y, _, _).", {}), store)


def test_rules_that_would_unfold_exponentially_are_evaluated():
    doubling = "".join(f"r{n + 1}(X) :- r{n}(X), r{n}(X)." for n in range(300))
    program = parse(f"r0(1). {doubling} ?(X) :- r300(X).", {})
    assert as_sparql(program) is None
    assert [value.value for (value,) in evaluate(program, Store())[1]] == ["1"]


VALID = "r(X, 'a'@en) :- qel:s(X, :p, 1.5), -qel:like(X, '%a'). ?(X, Y) :- r(X, _), qel:s*(X, <x:q>, Y)."
SLIPS = st.sampled_from([*"()',.-*_?:<>\\\"%#@X9 \n\ud800", ":-", "^^", "\\u", "\\UFFFFFFFF", "@prefix", ""])


@settings(max_examples=max(500, settings.default.max_examples))
@given(
    st.lists(
        st.tuples(st.integers(0, len(VALID)), st.integers(0, 3), SLIPS | st.text(max_size=2)), max_size=3
    )
)
def test_a_mistyped_program_runs_or_is_refused_clearly(edits):
    text = VALID
    for at, length, slip in edits:
        text = text[:at] + slip + text[at + length :]
    looks_like_qel(text)
    try:
        program = parse(text, PREFIXES)
    except QelError as error:
        assert 1 <= error.line <= text.count("\n") + 1
        assert 1 <= error.column <= len(text) + 1
        return
    assert list(Store().query(needed_triples(program))) == []
    if query := as_sparql(program):
        assert {tuple(row) for row in Store().query(query)} == set(evaluate(program, Store())[1])
