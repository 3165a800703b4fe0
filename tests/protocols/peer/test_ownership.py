from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import Literal, NamedNode, Triple

from protocols.peer.ownership import clash, owns
from protocols.peer.summary import ITEMISED, Summary, each_mark, marks_of

paths = st.lists(st.sampled_from(["/a", "/ab", "/resources", "/people"]), max_size=3).map("".join)
bases = paths.map("https://node.example.edu{}".format)
predicates = st.sampled_from([*sorted(ITEMISED), "urn:other"]).map(NamedNode)
terms = st.text().map(Literal) | bases.map(NamedNode)


@given(bases, bases, st.sampled_from(["/#node", "/resources/1", "/people/a", "/annotations/1#note"]))
def test_two_nodes_own_one_iri_only_if_their_bases_clash(base, other, rest):
    assert owns(base, base + rest)
    assert not owns(other, base + rest) or clash(base, other)


def test_nodes_can_share_a_host():
    assert not clash("https://example.edu", "https://example.edu/physics")
    assert not owns("https://example.edu", "https://example.edu/physics/resources/1")
    assert not owns("https://example.edu", "https://example.edu.evil.example/resources/1")


@given(st.lists(st.builds(Triple, st.just(NamedNode("urn:s")), predicates, terms)))
def test_a_summary_never_denies_what_is_held(triples):
    summary = Summary.of("", each_mark(marks_of(triples)))
    assert all(summary.may_hold(t.predicate, t.object) and summary.may_hold(t.predicate) for t in triples)
    assert not summary.may_hold(NamedNode("urn:absent"))
