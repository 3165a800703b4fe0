"""Lays topics out on a ring, with an arrow wherever one's Wikipedia article links to another's."""

import math
from collections.abc import Collection, Mapping
from itertools import combinations
from typing import NamedTuple

from node.federation.searching.thesaurus import Thesaurus

MAX_TOPICS = 28
_WIDTH, _RING_WIDTH, _ROW = 760, 150, 36
_PASSES = 4


class Dot(NamedTuple):
    topic: str
    x: float
    y: float
    radius: float
    left: bool
    curated: bool


class Arrow(NamedTuple):
    path: str
    mutual: bool


class TopicGraph(NamedTuple):
    width: int
    height: int
    dots: list[Dot]
    arrows: list[Arrow]


def topic_graph(
    thesaurus: Thesaurus, weights: Mapping[str, float], curated: Collection[str] = ()
) -> TopicGraph | None:
    """A dot's area follows its weight. Each side has one dot a row, so that no labels overlap."""
    topics = list(weights)[:MAX_TOPICS]
    if len(topics) < 3:
        return None
    links = thesaurus.links(topics, topics)
    rows, heaviest = math.ceil(len(topics) / 2), max(max(weights.values()), 1e-9)
    height, dots = (rows + 1) * _ROW, {}
    for place, topic in enumerate(_ring_order(topics, links)):
        left = place >= rows
        row = 2 * rows - 1 - place if left else place
        across = _RING_WIDTH * math.sqrt(1 - ((2 * row + 1 - rows) / rows) ** 2)
        x, radius = _WIDTH / 2 + (-across if left else across), 4 + 7 * math.sqrt(weights[topic] / heaviest)
        dots[topic] = Dot(topic, round(x, 1), (row + 1) * _ROW, round(radius, 1), left, topic in curated)
    arrows = [
        Arrow(_curve(dots[source], dots[target], complex(_WIDTH, height) / 2), (target, source) in links)
        for source, target in sorted(links)
        if source < target or (target, source) not in links
    ]
    return TopicGraph(_WIDTH, height, list(dots.values()), arrows)


def _ring_order(topics: list[str], links: set[tuple[str, str]]) -> list[str]:
    """Swaps topics while that brings linked ones closer."""
    place, size = {topic: at for at, topic in enumerate(topics)}, len(topics)
    neighbours = {one: [b if a == one else a for a, b in links if one in (a, b)] for one in topics}

    def strain(*moved: str) -> int:
        steps = (abs(place[one] - place[other]) for one in moved for other in neighbours[one])
        return sum(min(step, size - step) for step in steps)

    for _ in range(_PASSES):
        for one, other in combinations(topics, 2):
            before = strain(one, other)
            place[one], place[other] = place[other], place[one]
            if strain(one, other) >= before:
                place[one], place[other] = place[other], place[one]
    return sorted(topics, key=place.__getitem__)


def _curve(source: Dot, target: Dot, centre: complex) -> str:
    start, end = complex(source.x, source.y), complex(target.x, target.y)
    bend = 0.6 * (start + end) / 2 + 0.4 * centre
    start += (bend - start) / abs(bend - start) * (source.radius + 3)
    end += (bend - end) / abs(bend - end) * (target.radius + 3)
    return "M{} Q{} {}".format(*(f"{point.real:.1f},{point.imag:.1f}" for point in (start, bend, end)))
