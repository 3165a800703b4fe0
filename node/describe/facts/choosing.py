"""Chooses among each field's ranked candidates, or leaves the field blank."""

from collections.abc import Mapping

import numpy as np

from node.describe.facts.candidates import Candidate, Slate, slates
from node.describe.facts.fields import RANKED
from node.describe.facts.hmm.decoding import Floats
from node.describe.facts.levels import find_level
from node.describe.facts.model import FactModel
from node.describe.facts.page import Page
from node.describe.facts.proposals import Proposals
from protocols.record import REPEATABLE, Assertion, Field

LEAST_CONFIDENCE = 0.4
_MOST_VALUES = 40
_MOST_SPANS = 5


def choose_facts(proposals: Proposals, model: FactModel, levels: Mapping[str, str]) -> list[Assertion]:
    fields = [field for field in RANKED if proposals.kind == "syllabus" or field is not Field.READING]
    found = []
    for field, slate in slates(proposals, fields, model.ordinary, model.hmms).items():
        if slate.candidates:
            ranker = model.rankers[field]
            best = contenders(field, slate, ranker.scores(slate.matrix(ranker.measures)))
            found += [
                _assertion(field, slate.candidates[number], confidence, proposals.page)
                for number in sorted(best)
                if (confidence := ranker.confidence(best[number])) >= LEAST_CONFIDENCE
            ]
    found = [one for one in found if not any(_is_part_of(one, other) for other in found)]
    number = next((one for one in found if one.field is Field.COURSE_NUMBER), None)
    level = find_level(proposals.page, number, levels, model.level_signs)
    return [*found, level] if level else found


def contenders(field: Field, slate: Slate, scores: Floats) -> dict[int, float]:
    """The best candidate for each stretch of text, with its score. Of a single field, the best and its lead."""
    kept: dict[int, float] = {}
    taken: set[int] = set()
    for number in np.argsort(-scores, kind="stable")[:_MOST_VALUES].tolist():
        mentions = slate.candidates[number].mentions
        tokens = {token for mention in mentions for token in range(mention.first, mention.end)}
        if taken.isdisjoint(tokens):
            kept[number] = float(scores[number])
            taken |= tokens
    if field in REPEATABLE:
        return kept
    best, *rivals = kept
    return {best: kept[best] - float(np.logaddexp.reduce([0, *scores[rivals]]))}


def _is_part_of(one: Assertion, other: Assertion) -> bool:
    """The name in "The Roman Republic", or the year in "MATH 2010"."""
    wholes = (Field.COURSE_NUMBER, Field.COURSE_TITLE)
    if one.field not in (Field.INSTRUCTOR, Field.YEAR) or other.field not in wholes:
        return False
    inside = all(any(a <= start and end <= b for a, b in other.spans) for start, end in one.spans)
    return inside and (other.confidence or 0) >= min(one.confidence or 0, 0.9)


def _assertion(field: Field, candidate: Candidate, confidence: float, page: Page) -> Assertion:
    mentions = sorted(candidate.mentions, key=lambda mention: (not mention.stated, mention.first))
    spans = dict.fromkeys(page.span(mention.first, mention.end) for mention in mentions)
    return Assertion(
        field, candidate.value, confidence=round(confidence, 3), spans=tuple(spans)[:_MOST_SPANS]
    )
