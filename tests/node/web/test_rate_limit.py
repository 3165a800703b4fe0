from node.web.pages import rate_limit
from node.web.pages.rate_limit import RateLimit


def test_an_allowance_runs_out_and_comes_back():
    limit = RateLimit(per_minute=3)
    assert [limit.wait_for("a", now=0) for _ in range(4)] == [0, 0, 0, 20]
    assert limit.wait_for("b", now=0) == 0
    assert [limit.wait_for("a", now=20) for _ in range(2)] == [0, 20]


def test_the_visitor_seen_longest_ago_is_forgotten(monkeypatch):
    monkeypatch.setattr(rate_limit, "MAX_VISITORS", 2)
    limit = RateLimit(per_minute=1)
    assert [limit.wait_for(visitor, now=0) for visitor in "abacab"] == [0, 0, 60, 0, 60, 0]
