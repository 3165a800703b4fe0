"""Picks the words that a model may hold: ordinary ones, never a person's name."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from node.describe.labelled import Example

# Not part of an address or a path, where names are written in lower case too.
_LOWER_CASE = re.compile(r"(?<![^\s(])[^\W\d_A-Z]{1,24}(?=[,.;:?!)]?(?:\s|$))")
_LETTERS = re.compile(r"[^\W\d_]{3,}")
_READ = 60_000


def sites_needed(examples: Sequence[Example]) -> int:
    """How many sites make a word common. A small set has too few of them to ask for three."""
    sites = len({example.labels.group for example in examples})
    return 3 if sites >= 30 else 2 if sites >= 8 else 1


def ordinary_words(examples: Sequence[Example]) -> Counter[str]:
    """The words that several sites write in lower case, with the number of those sites."""
    at_site: defaultdict[str, set[str]] = defaultdict(set)
    names: set[str] = set()
    for example in examples:
        at_site[example.labels.group].update(_LOWER_CASE.findall(example.document.text[:_READ]))
        names.update(_LETTERS.findall(" ".join(example.labels.instructors or ()).lower()))
    sites = Counter(word for words in at_site.values() for word in words)
    needed = sites_needed(examples)
    return Counter({w: n for w, n in sites.items() if n >= needed and w.islower() and w not in names})
