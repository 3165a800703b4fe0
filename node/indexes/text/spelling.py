"""Finds the words of the index that a mistyped word may stand for."""

import difflib
from string import ascii_lowercase

from tantivy import Searcher

RARE = 2  # a word in no more records than this may be a typo, theirs too

_SHORTEST, _LONGEST = 4, 30
_TWO_SLIPS_FROM = 7
_SAME_START = 3
_MOST = 20


def near_words(searcher: Searcher, word: str) -> list[str]:
    """Those one slip away, or similar to a long word and starting alike. Deleted records count too."""
    if not (word.isalpha() and _SHORTEST <= len(word) <= _LONGEST):
        return []
    counts = {near: searcher.doc_freq("spellings", near) for near in slips(word)}
    found = sorted(filter(counts.get, counts), key=lambda near: (-counts[near], near))[:_MOST]
    if len(word) >= _TWO_SLIPS_FROM:
        alike = searcher.terms_with_prefix("spellings", word[:_SAME_START], limit=2000)
        found += difflib.get_close_matches(word, [near for near, _ in alike if near != word], 5, 0.82)
    return found


def slips(word: str) -> set[str]:
    """With one letter left out, added or changed, or two swapped."""
    letters, found = {*ascii_lowercase, *word}, set()
    for cut in range(len(word) + 1):
        start, end = word[:cut], word[cut:]
        found |= {start + end[1:], start + end[1:2] + end[:1] + end[2:]}
        found |= {start + letter + rest for letter in letters for rest in (end, end[1:])}
    return found - {word}
