"""Splits text into words and folds them, the same way for Wikipedia and for documents.

Letter case, accents on Latin letters and punctuation do not count: "Naïve-Bayes" and "naive bayes" are one
phrase. The work is done on arrays of code points, since a dump holds billions of words.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

MAX_PHRASE_WORDS = 10

_UNSEEN, _GAP, _NEWLINE, _STOP, _PAUSE, _JOINER, _LOWER, _UPPER, _CASELESS, _IDEOGRAPH = range(10)
_KINDS = np.zeros(0x110000, np.uint8)
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR")
# Signs that belong to a name: C++, C#, A*, .NET.
_SIGNS = re.compile(
    r"[+#*.](?:(?<=[A-Za-z]\+)\+(?![A-Za-z+])|(?<=[A-Za-z][+#])(?![\w+#])"
    r"|(?<=\b[A-Z]\*)(?![\w*])|(?<![^\s(]\.)(?<=\.)(?=[A-Za-z]))"
)
_LATIN_ACCENTS = re.compile(r"[\u0300-\u036f](?<=[a-z].)[\u0300-\u036f]*")


@dataclass(frozen=True)
class Tokens:
    """The words of a text. Each array has one item a word."""

    folded: str
    """The folded words, with one space between them."""
    starts: NDArray[np.intp]
    ends: NDArray[np.intp]
    breaks: NDArray[np.bool_]
    """Punctuation or a new line comes before the word, so no phrase runs into it."""
    lowercase: NDArray[np.bool_]
    """The word is written with a small first letter."""

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def words(self) -> list[str]:
        return self.folded.split(" ") if self.folded else []


def tokenize(text: str) -> Tokens:
    points = np.frombuffer(f"{text} ".encode("utf-32-le", "replace"), np.uint32)
    kinds = _kinds(points)
    for sign in _SIGNS.finditer(text):
        kinds[sign.start() : sign.end()] = _CASELESS
    joiners = np.flatnonzero(kinds == _JOINER)
    joiners = joiners[(kinds[joiners - 1] >= _LOWER) & (kinds[joiners + 1] >= _LOWER)]
    kinds[joiners] = _CASELESS

    inside = kinds >= _LOWER
    spelled = inside & (kinds != _IDEOGRAPH)
    glued = spelled[:-1] & spelled[1:]
    starts = np.flatnonzero(inside & ~np.append(False, glued))
    ends = np.flatnonzero(inside[:-1] & ~glued) + 1
    lowercase = kinds[starts] == _LOWER

    inside[joiners] = False
    letters = points[inside]
    cuts = np.cumsum(ends - starts) - np.searchsorted(joiners, ends)
    spaced = np.insert(letters, cuts[:-1], ord(" ")).tobytes().decode("utf-32-le")
    return Tokens(_fold(spaced), starts, ends, _breaks(kinds, starts, ends, lowercase), lowercase)


def normalize(phrase: str) -> str:
    """The form in which a vocabulary holds the phrase."""
    return tokenize(phrase).folded


def normalize_all(phrases: Sequence[str]) -> list[str]:
    """`normalize` for many phrases, far faster than one at a time."""
    tokens = tokenize("\n".join(phrases))
    ends = np.cumsum(np.fromiter(map(len, phrases), np.intp, len(phrases)) + 1)
    bounds = np.searchsorted(tokens.starts, ends).tolist()
    return [" ".join(tokens.words[first:last]) for first, last in zip([0, *bounds], bounds, strict=False)]


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    return _LATIN_ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())


def _breaks(
    kinds: NDArray[np.uint8], starts: NDArray[np.intp], ends: NDArray[np.intp], lowercase: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    breaks = np.zeros(len(starts) + 1, np.bool_)
    breaks[0] = True
    if len(starts):
        marks = np.flatnonzero((kinds >= _NEWLINE) & (kinds <= _PAUSE))
        following = np.searchsorted(starts, marks)
        kind, before = kinds[marks], following - 1
        alone = starts[np.minimum(following, len(starts) - 1)] - ends[before] == 1
        initial = (ends[before] == marks) & (marks - starts[before] == 1) & ~lowercase[before]
        # "Node.js", "John F. Kennedy" and a line wrapped in mid-sentence all run on.
        runs_on = (kind == _STOP) & (alone | initial)
        runs_on |= (kind == _NEWLINE) & alone & np.append(lowercase, False)[following]
        breaks[following[~runs_on]] = True
    return breaks[:-1]


def _kinds(points: NDArray[np.uint32]) -> NDArray[np.uint8]:
    kinds = _KINDS.take(points)
    if not kinds.all():
        for point in set(points[kinds == _UNSEEN].tolist()):
            _KINDS[point] = _kind(chr(point))
        kinds = _KINDS.take(points)
    return kinds


def _kind(character: str) -> int:
    if character in "\n\f\u2028\u2029":
        return _NEWLINE
    if character == ".":
        return _STOP
    if character in ',;:!?()[]{}<>|="“”«»—…•·。、，；：！？（）「」।،؛؟':
        return _PAUSE
    if character in "\u00ad\u200c\u200d\u2060":
        return _JOINER
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    is_word = category[0] in "LM" or category in ("Nd", "Nl")
    if not is_word or "VARIATION" in name or character == "ʼ" or " " in _fold(character):
        return _GAP
    if name.startswith(_UNSPACED_SCRIPTS):
        return _IDEOGRAPH
    return {"Ll": _LOWER, "Lu": _UPPER, "Lt": _UPPER}.get(category, _CASELESS)
