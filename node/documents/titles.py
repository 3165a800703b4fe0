"""Chooses the title that a catalog would list a document under."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from urllib.parse import unquote

from node.documents.characters import clean_line
from node.documents.document import Role
from node.documents.draft import Draft, Passage, Place
from node.documents.limits import MAX_TITLE_CHARACTERS

_PLACEHOLDER = re.compile(
    r"""
    (?:untitled|no\ title|new|unbenannt|sans\ titre)(?:\ (?:document|page|presentation|notebook))?[\s\d-]*
    | (?:(?:word|html|document|page|slide|presentation|notebook|your|the|my|course|insert)\ )*
      (?:title|document|presentation|slide|page|template|name)(?:\ (?:goes\ )?here)?[\s\d]*
    | powerpoint[\ -]\w+ | pr[äée]sentation\ powerpoint | click\ to\ (?:add|edit).*
    | (?:microsoft\ (?:office\ )?(?:word|powerpoint)\ -\ ).*
    | home(?:\ ?page)? | index | main | default | welcome | readme | none | null | true | false | about
    | (?:table\ of\ )?contents | menu | navigation | skip\ to\ .* | jupyter\ notebook | r\ notebook
    | mit\ opencourseware | (?:your\ )?(?:name|student\ id)\s?[:_].*
    | .*\.(?:docx?|pptx?|pdf|dvi|tex|rtf|html?|md|rmd|ipynb|txt|indd|ps|odt)
    | (?:https?://|www\.|[a-z]:\\|/)\S* | \S+@\S+ | .*(?:\{\{|\}\}|\{%|\$\{).* | \$\w+\$ | \[[^\]]*\] | <[^>]*>
    """,
    re.IGNORECASE | re.VERBOSE,
)
# These head a part of a document, so they name the whole only when nothing else does.
_SECTION = re.compile(
    r"(?:[\divx]+[.)]? )?(?:(?:course|general|learning) )?(?:introduction|overview|description|instructions"
    r"|objectives|goals|abstract|summary|outline|agenda|announcements|instructors?|staff|prerequisites"
    r"|information|logistics|grading|background|setup|imports|meeting times|(?:problem|question|part) \w\b.*)\W*",
    re.IGNORECASE,
)
_SITE_SEPARATOR = re.compile(r" (?:\||[-–—·•»/]|::|--) ")
_INSTITUTION = re.compile(
    r"(?:the )?(?:[\w.&'-]+ ){0,4}(?:university|college|institute of technology)(?: (?:of|at) [\w ,-]{2,40})?"
    r"|(?:department|school|faculty) of [\w ,&]+",
    re.IGNORECASE,
)
_OPENING_BLOCKS = 12
_BODY_TEXT_CHARACTERS = 250


def is_acceptable(title: str) -> bool:
    return (
        len(title) <= MAX_TITLE_CHARACTERS
        and sum(map(str.isalpha, title)) >= 2
        and not _PLACEHOLDER.fullmatch(title)
    )


def names_a_work(title: str) -> bool:
    """Acceptable, and not the heading of a section or the name of an institution."""
    return is_acceptable(title) and not _SECTION.fullmatch(title) and not _INSTITUTION.fullmatch(title)


def settle_title(draft: Draft, name: str) -> str:
    """Returns the best title, and gives the title role to the blocks that it came from."""
    for text, passages in _candidates(draft):
        if title := _tidy(text):
            for passage in draft.passages:
                if passage.place.role is Role.TITLE and not is_acceptable(passage.text):
                    passage.place = Place(Role.HEADING, 1)
            for passage in passages:
                if passage.place.role is not Role.TABLE_CELL:
                    passage.place = Place(Role.TITLE)
            return title
    stem = PurePosixPath(unquote(name)).stem.replace("_", " ")
    return clean_line(stem)[:MAX_TITLE_CHARACTERS] or _shorten(draft.passages[0].text)


def join_lines(lines: list[str]) -> str:
    """One title from the lines of one, which may be a wrapped phrase or a title and its subtitle."""
    title = ""
    for line in [line for line in lines[:6] if not _INSTITUTION.fullmatch(line)][:3]:
        if title and len(title) + len(line) > 130:
            break
        runs_on = line[0].islower() or line[0] in "(-–—&" or ":" in title
        runs_on |= bool(re.search(r"(?:[,;&–—-]|\b(?:and|of|to|in|for|the|on|with|an?))$", title, re.I))
        if title and ":" in title and not title.endswith(":") and ":" in line:
            title += " –"
        title += ("" if not title else " " if runs_on else ": ") + line
    return title


def _candidates(draft: Draft) -> Iterator[tuple[str, list[Passage]]]:
    titled = [passage for passage in draft.passages if passage.place.role is Role.TITLE]
    opening = _opening(draft)
    headings = [passage for passage in opening if passage.place.role is Role.HEADING]
    yield from _by_window_title(draft, headings)
    stated = join_lines([passage.text for passage in titled if is_acceptable(passage.text)])
    if is_acceptable(stated):
        yield stated, []
    for passage in sorted(headings, key=lambda passage: passage.place.level):
        if names_a_work(passage.text) and not passage.text.endswith(":"):
            yield passage.text, [passage]
    margins = [passage for passage in draft.passages[:4] if passage.place.role is Role.PAGE_HEADER]
    for passage in opening[:3] + margins:
        if passage.place.role is not Role.LIST_ITEM and _is_title_line(passage.text):
            yield passage.text, [passage] if passage in opening else []
    for value in draft.noted("dc.title", "schema.name", "og:title", "title"):
        if is_acceptable(value):
            yield value, []
    for passage in headings + opening[:1]:
        if is_acceptable(short := _shorten(passage.text)):
            yield short, []


def _opening(draft: Draft) -> list[Passage]:
    """The blocks above the first real paragraph; a heading further down is a section's."""
    opening: list[Passage] = []
    for passage in draft.passages:
        if passage.place.role not in (Role.FRONT_MATTER, Role.PAGE_HEADER, Role.CODE, Role.TITLE):
            opening.append(passage)
            if len(opening) == _OPENING_BLOCKS or len(passage.text) > _BODY_TEXT_CHARACTERS:
                break
    return opening


def _by_window_title(draft: Draft, headings: list[Passage]) -> Iterator[tuple[str, list[Passage]]]:
    """A web page's `title` tends to hold the site's name too, and on some sites nothing else."""
    for window in draft.noted("html.title")[:1]:
        sites = {_letters(site) for site in draft.noted("og:site_name", "application-name", "html.brand")}
        parts = _SITE_SEPARATOR.split(window)
        own = [part for part in parts if names_a_work(part) and _letters(part) not in sites]
        named = [h for h in headings if names_a_work(h.text) and _letters(h.text) not in sites]
        for declared in draft.noted("dc.title", "dcterms.title", "citation_title"):
            if is_acceptable(declared):
                yield declared, [h for h in named if h.text == declared]
        for heading in named:
            if own and _letters(own[0]) in _letters(heading.text):
                yield heading.text, [heading]
        top = [heading for heading in named if heading.place.level == 1]
        for heading in top:
            if _letters(heading.text) not in map(_letters, parts[1:]) or not own:
                lines = [
                    h for h in draft.passages[:40] if h.place == heading.place and h.size == heading.size
                ]
                yield join_lines([line.text for line in lines] or [heading.text]), lines
        if own:
            yield own[0] if re.search(" [|·•»] ", window) else " - ".join(own), draft.passages[:1]


def _is_title_line(text: str) -> bool:
    return names_a_work(text) and len(text) <= 120 and not text.endswith((".", ":", ",", ";", "!"))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()


def _tidy(title: str) -> str:
    return clean_line(title).strip(" :;,|*_=~#¶-–—")


def _shorten(text: str) -> str:
    sentence = re.split(r"(?<=[a-z]{3})[.!?] |\n", text[:400])[0]
    return sentence if len(sentence) <= 100 else sentence[:100].rsplit(" ", 1)[0] + "…"
