"""The passage of a text that best shows why it was found."""

import re
from collections.abc import Sequence
from itertools import pairwise

from node.indexes.text.words import split, stems
from vocab.phrases import normalize_all

_CHARACTERS = 220
_LEAD = 50
_SEARCHED_CHARACTERS = 100_000
_MOST_MENTIONS = 60
_MOST_MARKS = 20
_MOST_RIVALS = 10
_NOT_PROSE = re.compile(r"[^\w ,.'’-]|[\d_]")  # code, formulas, tables and lists
_SPACE = re.compile(r"[\s\x00-\x1f\x7f]+")
_ACCENTED = {"a": "àáâãäåą", "c": "çćč", "e": "èéêëęě", "i": "ìíîï", "n": "ñńň", "o": "òóôõöő", "u": "ùúûüůű"}
_ACCENTED |= {"s": "śšş", "r": "ř", "y": "ý", "z": "źżž"}


def excerpt(text: str, words: Sequence[str], stemming: str, title: str | None = None) -> tuple[str, ...]:
    """Plain and matching stretches by turns. Without a match, the text's beginning, after its title."""
    if title and text.startswith(f"{title}\n"):
        text = text[len(title) :]
    mentions = _mentions(text[:_SEARCHED_CHARACTERS], words, stemming) if words else []

    def shown_from(start: int) -> list[tuple[int, int, str]]:
        return [one for one in mentions if start <= one[0] and one[1] <= start + _CHARACTERS][:_MOST_MARKS]

    starts = [max(start - _LEAD, 0) for start, _, _ in mentions] or [0]
    found = {start: len({stem for _, _, stem in shown_from(start)}) for start in starts}
    most = max(found.values())
    fullest = [start for start in found if found[start] == most][:_MOST_RIVALS]
    start = min(fullest, key=lambda start: len(_NOT_PROSE.findall(text, start, start + _CHARACTERS)))
    marks, end = shown_from(start), start + _CHARACTERS
    cuts = [start, *(cut for one in marks for cut in one[:2]), end]
    parts = [_SPACE.sub(" ", text[left:right]) for left, right in pairwise(cuts)]
    if start:
        parts[0] = "… " + parts[0].split(" ", 1)[-1]
    if end < len(text):
        parts[-1] = parts[-1].rsplit(" ", 1)[0] + " …"
    parts[0] = parts[0].lstrip()
    parts[-1] = parts[-1].rstrip()
    return tuple(parts) if "".join(parts).strip() else ()


def _mentions(text: str, words: Sequence[str], stemming: str) -> list[tuple[int, int, str]]:
    """Only the words that begin like one of the query's are stemmed, which spares nearly all."""
    wanted = set(stems(words, stemming))
    # A stem's last letter may be the stemmer's own, as in "studi".
    beginnings = {_any_accents(stem.rpartition(":")[2][:4].removesuffix("i") or stem) for stem in wanted}
    pattern = re.compile(
        rf"(?:(?<![a-z0-9])|(?<=[a-z]{{2}})(?=[0-9]))(?:{'|'.join(sorted(beginnings))})"
        r"(?:(?<=[0-9])[0-9]{1,30})?[a-zà-ɏа-я]{0,30}",
        re.IGNORECASE,
    )
    found = [match for match, _ in zip(pattern.finditer(text), range(5 * _MOST_MENTIONS), strict=False)]
    spelt = list({match[0] for match in found})
    stem_of = {
        written: next((stem for stem in stems(split(folded), stemming) if stem in wanted), None)
        for written, folded in zip(spelt, normalize_all(spelt), strict=False)
    }
    return [(*match.span(), stem) for match in found if (stem := stem_of[match[0]])][:_MOST_MENTIONS]


def _any_accents(letters: str) -> str:
    return "".join(f"[{one}{_ACCENTED[one]}]" if one in _ACCENTED else re.escape(one) for one in letters)
