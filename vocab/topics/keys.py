"""Numbers that stand for words and titles. They hold across vocabularies, and a model keeps no names."""

import zlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from vocab.store import Vocabulary
from vocab.topics.arrays import Integers

Keys = NDArray[np.uint32]

_STEM_BYTES = 7


def stem_keys(folded: str) -> Keys:
    """One for each folded word. Words that start alike, or differ by a final s, get the same."""
    if not folded:
        return np.zeros(0, np.uint32)
    data = folded.encode() + b" " + b"\0" * 8
    letters = np.frombuffer(data, np.uint8)
    ends = np.flatnonzero(letters == ord(" "))
    starts = np.append(0, ends[:-1] + 1)
    lengths = ends - starts - ((letters[ends - 1] == ord("s")) & (ends - starts > 3))
    # Other scripts take two or three bytes a letter, so they keep what one number holds.
    bits = 8 * np.minimum(lengths, np.where(letters[starts] < 0x80, _STEM_BYTES, 8)).astype(np.uint64)
    eights = np.ndarray(len(data) - 8, "<u8", data, strides=1)[starts] << (np.uint64(64) - bits)
    mixed = (eights ^ (eights >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    return np.asarray(mixed >> np.uint64(32), np.uint32)


def title_keys(titles: Sequence[str]) -> Keys:
    return np.fromiter(map(zlib.crc32, map(str.encode, titles)), np.uint32, len(titles))


def titles_of(vocabulary: Vocabulary, topics: Integers) -> list[str]:
    """`Vocabulary.title` for many topics at once."""
    names, offsets = vocabulary.columns["topic_names"][topics], vocabulary.columns["name_offsets"]
    sizes = offsets[names + 1] - offsets[names]
    places = np.arange(sizes.sum()) + np.repeat(offsets[names] - (np.cumsum(sizes) - sizes), sizes)
    return str(vocabulary.columns["names"][places].tobytes().decode()).split("\n")[:-1]
