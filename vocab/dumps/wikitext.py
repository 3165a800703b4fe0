"""An article as a reader sees it: plain text, and the links in it."""

import html
import re
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from vocab.dumps.disambiguation import is_disambiguation, listing
from vocab.dumps.markup import strip_markup, without_list_marks
from vocab.dumps.site import Site

_TARGET = r"\[\[([^\[\]|\n]{1,500}+)"
_ANY_LINK = re.compile(rf"{_TARGET}(?:\||\]\])")
_BLANK_LINK = re.compile(rf"{_TARGET}\| ++\]\]")
# The first link of an item names the meaning; later ones only explain it.
_MEANING = re.compile(rf"\n[*#][^\[\n]*+{_TARGET}")
_ENTITY = re.compile(r"&#?\w{1,32};")
_NO_TRAIL = frozenset({"zh", "ja", "ko", "th", "lo", "km", "my"})


class Link(NamedTuple):
    start: int
    end: int
    target: str
    """A title, which may be that of a redirect or of no page at all."""


@dataclass(frozen=True)
class Article:
    title: str
    text: str
    links: list[Link]
    other_targets: list[str]
    """Of links that have no place in the text, such as those of an infobox, as they are written."""
    meanings: list[str] | None
    """On a disambiguation page, the titles that it lists."""


@cache
def _link_pattern(language: str) -> re.Pattern[str]:
    """Target, label, and the trail of letters that joins the label: [[bus]]es."""
    letters = "a-z" if language == "en" else "a-zß-öø-ÿĀ-ɏά-ώа-џґ-ӿա-ևא-תء-يऀ-ॣა-ჰḀ-ỿ"
    trail = "" if language.partition("-")[0] in _NO_TRAIL else f"[{letters}]*+"
    return re.compile(rf"{_TARGET}(?:\|([^\[\]]*+))?\]\]({trail})")


def _decoded(text: str) -> str:
    if "&" not in text:
        return text
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text.replace("&#8203;", ""))


def read_article(title: str, wikitext: str, site: Site) -> Article:
    if not wikitext:
        return Article(title, "", [], [], [] if is_disambiguation(title, "", []) else None)
    parts = _BLANK_LINK.split(wikitext)
    others, rest = parts[1::2], "".join(parts[::2])
    text, templates = strip_markup(rest.strip(), site)
    others += _ANY_LINK.findall("\n".join(templates))
    meanings = None
    if is_disambiguation(title, rest, templates):
        meanings = [
            name for target in _MEANING.findall(listing(text)) if (name := site.article(_decoded(target)))
        ]
    text, links = _place_links(without_list_marks(text).strip(), site)
    return Article(title, text, links, list(map(_decoded, others)) if "&" in wikitext else others, meanings)


def _place_links(text: str, site: Site) -> tuple[str, list[Link]]:
    parts = _link_pattern(site.language).split(text)
    pieces, links = [_decoded(parts[0])], []
    position = len(pieces[0])
    for target, label, trail, after in zip(parts[1::4], parts[2::4], parts[3::4], parts[4::4], strict=True):
        if ":" in target and site.is_unseen(target):
            shown = (label or "") + trail if not site.namespace(target) else trail
        else:
            shown = _decoded(label or target.removeprefix(":")) + trail
            if title := site.article(_decoded(target)):
                links.append(Link(position, position + len(shown), title))
        piece = shown + _decoded(after)
        pieces.append(piece)
        position += len(piece)
    return "".join(pieces), links
