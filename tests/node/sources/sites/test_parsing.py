import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from node.errors import EXPECTED
from node.sources.sites import sitemaps
from node.sources.sites.frontier import Frontier, Lead, promise_of
from node.sources.sites.links import MAX_LINKS, robot_directives, signposts
from node.sources.sites.scope import MAX_LINK_CHARACTERS, normal_url
from node.sources.sites.sitemaps import MAX_SITEMAP_URLS, read_sitemap

BASE = "http://example.edu/geo/"  # nothing here connects to it
PIECES = [
    "/",
    "..",
    "?",
    "&",
    "=",
    "#",
    "%",
    "%2e",
    "%zz",
    ":",
    "@",
    "[",
    "]",
    "é",
    " ",
    "a",
    "http:",
    "\\",
    "\0",
]
targets = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=10).map("".join)


@given(targets)
def test_any_link_has_one_spelling_or_none(target):
    if url := normal_url(target, BASE):
        assert normal_url(url) == url
        frontier = Frontier(1)
        frontier.offer(Lead(url, 0, promise_of(url)))
        assert (frontier.take() or Lead(url, 0)).url == url


@given(
    targets,
    st.sampled_from(["<a href='%s'>", "<base href='%s'><a href=x>", "<meta name=robots content='%s'>"]),
)
def test_any_page_gives_links_that_can_be_followed(target, markup):
    found = signposts((markup % target).encode(), BASE, None)
    assert all(link.startswith("http") for link in found.links)


@given(st.binary(max_size=40) | targets.map(lambda t: f"<urlset><url><loc>{t}</loc>".encode()), st.booleans())
def test_any_sitemap_gives_urls_or_a_clear_error(content, packed):
    try:
        sitemap = read_sitemap(b"\x1f\x8b" * packed + content, BASE)
    except EXPECTED as error:
        assert str(error) == "damaged gzip data"
    else:
        assert all(page.startswith("http") for page in sitemap.pages)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("loc", ["a?b=1&c=2", "a?b=1&amp;c=2", "\n <![CDATA[a?b=1&c=2]]>\n"])
def test_sitemaps_as_people_write_them(encoding, loc):
    text = f'\n<?xml version="1.0" encoding="{encoding}"?><urlset><url><loc>{loc}</loc></url></urlset>'
    assert read_sitemap(text.encode(encoding), BASE).pages == [BASE + "a?b=1&c=2"]


@pytest.mark.parametrize(
    ("text", "refuses"),
    [
        ("NoIndex, follow", True),
        ("googlebot: noindex", False),
        ("max-image-preview: none", False),
        ("none", True),
    ],
)
def test_directives(text, refuses):
    assert ("noindex" in robot_directives(text)) == refuses


def test_limits():
    assert normal_url("a" * MAX_LINK_CHARACTERS, BASE) is None
    page = "".join(f"<a href={number}></a>" for number in range(MAX_LINKS + 1))
    assert len(signposts(page.encode(), BASE, None).links) == MAX_LINKS
    lines = "ftp://example.edu/\n" * (MAX_SITEMAP_URLS - 1) + f"{BASE}last\n{BASE}past\n"
    assert read_sitemap(gzip.compress(lines.encode()), BASE).pages == [BASE + "last"]


def test_a_packed_sitemap_is_unpacked_only_so_far(monkeypatch):
    monkeypatch.setattr(sitemaps, "MAX_SITEMAP_BYTES", 1000)
    packed = gzip.compress(f"{BASE}first\n{' ' * 1000}\n{BASE}past".encode())
    assert read_sitemap(packed, BASE).pages == [BASE + "first"]


def test_only_so_many_links_wait(monkeypatch):
    monkeypatch.setattr("node.sources.sites.frontier.MAX_WAITING", 2)
    frontier = Frontier(1)
    for name in "abc":
        frontier.offer(Lead(BASE + name, 1))
    assert [lead.url for lead in iter(frontier.take, None)] == [BASE + "a", BASE + "b"]
