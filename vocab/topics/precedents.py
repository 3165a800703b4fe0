"""The topics that indexers gave to texts like this one. They supply fields that a text never names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from vocab.topics.arrays import Floats, Integers, largest
from vocab.topics.candidates import Candidates
from vocab.topics.keys import Keys, title_keys
from vocab.topics.text import Zone
from vocab.topics.usage import Tally, Usage

_STEMS = 120
_ADVISED = 15
_NEAREST = 25
_SHARPNESS = 3
_SLIGHT = 0.12


@dataclass(frozen=True)
class Profile:
    """A text's most telling stems, as a vector of length 1."""

    stems: Keys
    weights: Floats

    @classmethod
    def of(cls, candidates: Candidates, usage: Usage) -> "Profile":
        zones = candidates.mentions.word_zones
        weights = np.where(zones & Zone.TITLE.value, 4, np.where(zones & Zone.HEADING.value, 2, 1.0))
        weights *= np.where(
            zones & Zone.IGNORED.value, 0, np.where(zones & Zone.ADMINISTRATION.value, 0.1, 1)
        )
        counts = np.bincount(candidates.word_stems, weights, len(candidates.stems))
        used, administrative = usage.words[candidates.stems]
        # A stem that no other site uses matches nothing, and may be somebody's name.
        rarity = np.log((usage.groups + 1) / (used + 1)) * (used > 0)
        values = np.log1p(counts) * rarity * (1 - administrative / (used + 1)) ** 2
        best = largest(values, _STEMS)
        best = best[values[best] > 0]
        return cls(candidates.stems[best], values[best] / max(float(np.linalg.norm(values[best])), 1e-9))


@dataclass(frozen=True)
class Precedents:
    count: int
    """Of the texts."""
    stems: Keys
    """The stems of all their profiles, sorted, with the text and the weight of each."""
    stem_texts: Integers
    stem_weights: Floats
    titles: list[str]
    choices: Integers
    """Places in `titles`, with the text and the degree of correctness of each."""
    choice_texts: Integers
    degrees: Floats

    @classmethod
    def none(cls) -> "Precedents":
        places, weights = np.zeros(0, np.int32), np.zeros(0, np.float32)
        return cls(0, np.zeros(0, np.uint32), places, weights, [], places, places, weights)

    def extended(self, texts: Sequence[tuple[Profile, Mapping[str, float]]]) -> "Precedents":
        numbers = np.arange(self.count, self.count + len(texts), dtype=np.int32)
        stems = np.concatenate([self.stems, *(profile.stems for profile, _ in texts)])
        owners = np.append(self.stem_texts, np.repeat(numbers, [len(profile.stems) for profile, _ in texts]))
        weights = np.concatenate([self.stem_weights, *(profile.weights for profile, _ in texts)])
        order = np.argsort(stems, kind="stable")
        places = {title: place for place, title in enumerate(self.titles)}
        choices = [places.setdefault(title, len(places)) for _, degrees in texts for title in degrees]
        return Precedents(
            self.count + len(texts),
            stems[order],
            owners[order],
            weights[order].astype(np.float32),
            list(places),
            np.append(self.choices, choices).astype(np.int32),
            np.append(self.choice_texts, np.repeat(numbers, [len(degrees) for _, degrees in texts])),
            np.append(self.degrees, [d for _, degrees in texts for d in degrees.values()]).astype(np.float32),
        )

    def without(self, texts: Sequence[int]) -> "Precedents":
        return replace(self, stem_weights=self.stem_weights * ~np.isin(self.stem_texts, texts))

    def advice(self, profile: Profile) -> "Advice":
        starts, ends = (np.searchsorted(self.stems, profile.stems, side) for side in ("left", "right"))
        sizes = ends - starts
        places = np.arange(sizes.sum()) + np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)
        products = self.stem_weights[places] * np.repeat(profile.weights, sizes)
        cosines = np.bincount(self.stem_texts[places], products, self.count).astype(np.float64)
        nearest = largest(cosines, _NEAREST)
        weights = np.zeros(self.count)
        weights[nearest] = cosines[nearest] ** _SHARPNESS
        weights /= weights.sum() + _SLIGHT**_SHARPNESS
        cited = np.flatnonzero(weights[self.choice_texts])
        texts = self.choice_texts[cited]
        choices, numbers = np.unique(self.choices[cited], return_inverse=True)
        votes, closest = np.bincount(numbers, weights[texts] * self.degrees[cited]), np.zeros(len(choices))
        np.maximum.at(closest, numbers, cosines[texts] * self.degrees[cited])
        titles = [self.titles[choice] for choice in choices.tolist()]
        tally = Tally.of(title_keys(titles), np.column_stack([votes, closest]))
        favourites = [titles[at] for at in largest(votes.astype(np.float64), _ADVISED)]
        return Advice(favourites, tally, float(cosines.max(initial=0)))


@dataclass(frozen=True)
class Advice:
    titles: list[str]
    """Those most voted for."""
    tally: Tally
    """For each title: its share of the votes, and the likeness of the nearest text that has it."""
    likeness: float
    """Of the nearest text."""


@dataclass(frozen=True)
class Experience:
    """What the training documents say of words and topics."""

    usage: Usage
    precedents: Precedents
