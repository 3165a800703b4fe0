"""Course numbers: `CS 229`, `ENGL-UA 59`, `6.041`, `V22.0036`, `Computer Science 50`."""

import re
from collections.abc import Iterator

from node.describe.facts.mentions.mention import Mention, normalised
from node.describe.facts.page import Page

_DIGITS = r"(?P<digits>\d{1,6})(?:[A-Z]{1,3}\d{0,2}|[a-z])?(?![^\W_]|[:%]\d|%)"
_PATTERNS = {
    "lettered": re.compile(
        r"(?<![^\W_])(?P<prefix>(?:[A-Z][A-Za-z]{0,4}[-&](?=[A-Z]{2})|[A-Z] (?=[A-Z] )|[A-Z]\.(?=[A-Z]\.))?"
        rf"[^\W\d_]{{1,14}})(?:\.? ?|[-_–]| - )(?:(?<=[A-Z] )[A-Z]{{1,2}})?{_DIGITS}"
    ),
    "spelt": re.compile(rf"\b(?P<prefix>[A-Z][a-z]{{2,14}} [A-Z][a-z]{{2,14}}) {_DIGITS}"),
    "dotted": re.compile(
        r"(?<![\w.$/-])(?<!\d:)(?P<prefix>[A-Z]{3}|[A-Z]\d{2,3}|\d{1,2}[A-Z]?|\d{3}(?=[:.]\d{3})|\d\d(?=-\d{3}))"
        r"(?:\.|[:-](?=\d{3}))(?P<digits>\d{2,4})[A-Z]{0,2}(?![\w%])"
    ),
}
_CODE = re.compile(r"(?:[^\W\d_]{1,12}[ -]){0,2}[\w.-]{0,12}\d[\w.-]{0,12}(?<![.-])")
_NO_DEPARTMENT = frozenset(
    {"part", "place", "month", "weekday", "fall", "spring", "summer", "winter", "edition", "linking"}
    | {"conjunction", "contact", "about", "when", "due", "revised", "course", "author", "assistant"}
)
_LETTERHEAD_LINES = 6
_YEAR = re.compile(r"19[89]\d|20[0-3]\d")


def find(page: Page) -> Iterator[Mention]:
    for shape, pattern in _PATTERNS.items():
        for match in pattern.finditer(page.text):
            first, end = page.tokens(*match.span())
            if first < end and _plausible(page, match, first) and not is_prerequisite(page, first):
                yield _mention(page, first, end, shape, match["prefix"], match["digits"])
    for first in page.values_of("number"):
        if (code := _CODE.match(page.text, page.starts[first])) and len(code[0]) > 2:
            yield _mention(page, first, page.tokens(*code.span())[1], "labelled", "", "")


def from_span(page: Page, first: int, end: int) -> Mention | None:
    text = page.text_of(first, end)
    usable = (
        _CODE.fullmatch(text) and len(text) > 3 and not text.isdigit() and not is_prerequisite(page, first)
    )
    if not usable or page.cues[first] & _NO_DEPARTMENT or page.label_at(first).kind == "contact":
        return None
    return Mention(first, end, text, normalised(text), {})


def is_prerequisite(page: Page, token: int) -> bool:
    line, label = page.line_at(token), page.label_at(token)
    if label.kind == "prerequisite" and line - label.line <= 3:
        return True
    sentence = max(page.lines[line].first, token - 20, label.end)
    return page.has_cue("prerequisite", sentence, token) and "." not in page.words[sentence:token]


def _plausible(page: Page, match: re.Match[str], first: int) -> bool:
    prefix, digits = match["prefix"], match["digits"]
    # PS, CH and HS are departments too, but no homework is numbered in hundreds.
    department = prefix.isupper() and len(prefix) < 4 and len(digits) > 2 and not _YEAR.fullmatch(digits)
    for cues in page.cues[first : first + 1 + (" " in prefix)]:
        if cues & _NO_DEPARTMENT and not (department and not cues & {"place", "weekday", "contact"}):
            return False
    if prefix.islower():
        return len(digits) > 1 and 1 < len(prefix) < 8 and " " not in match[0]
    return len(digits) > 1 or first < 60


def _opens_page(page: Page, token: int) -> bool:
    number = page.line_at(token)
    return number < _LETTERHEAD_LINES and page.lines[number].first == token and not page.label_at(token).exact


def _mention(page: Page, first: int, end: int, shape: str, prefix: str, digits: str) -> Mention:
    value = page.text_of(first, end).replace("_", " ")
    opens_page = len(digits) > 2 and not prefix.islower() and _opens_page(page, first)
    # "PHYS 2020 Electricity" is a course, wherever numbers have four digits.
    before_title = (
        opens_page
        and prefix.isupper()
        and len(prefix) > 2
        and (page.words[end] == ":" or page.forms[end].istitle())
    )
    traits = {
        shape: 1.0,
        "capitals": prefix.isupper(),
        "lower_case": prefix.islower(),
        "prefix_length": len(prefix),
        "digits": len(digits),
        "like_year": bool(_YEAR.fullmatch(digits)) and not before_title,
        "spaced": " " in value,
        "opens_page": opens_page,
        "cut_short": page.joined(end) and page.words[end] in ".-:" and page.words[end + 1].isdigit(),
    }
    stated = (
        page.follows_label(first, "number")
        or (page.follows_label(first, "course") and prefix.isupper() and len(digits) > 2)
        or (page.follows_label(first, "bare_number") and page.heads_the_course(first))
    )
    return Mention(first, end, value, normalised(value), traits, stated)
