"""Our six types in the vocabularies of LOM and of the German higher-education profile (HCRT)."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from protocols.record import Field, Record


class ResourceType(NamedTuple):
    name: str
    lom: tuple[str, ...]
    hcrt: str


RESOURCE_TYPES = {
    kind.name: kind
    for kind in (
        ResourceType("syllabus", ("narrative text",), "lesson_plan"),
        ResourceType("assignment", ("exercise",), "drill_and_practice"),
        ResourceType("exam", ("exam",), "assessment"),
        ResourceType("tutorial", ("narrative text",), "text"),
        ResourceType("lecture", ("lecture",), "script"),
        ResourceType("other", (), "other"),
    )
}
SLIDES = ResourceType("lecture", ("lecture", "slide"), "slide")
LOM_RESOURCE_TYPES = frozenset(
    {"exercise", "simulation", "questionnaire", "diagram", "figure", "graph", "index", "slide", "table"}
    | {"narrative text", "exam", "experiment", "problem statement", "self assessment", "lecture"}
)
# Other people's words for our types. An exam comes first, since a record that may be one is held back.
_FOREIGN_WORDS = {
    "exam": {"exam", "examination", "assessment", "test", "quiz", "evaluatie en toetsmateriaal", "klausur"},
    "syllabus": {"syllabus", "lesson plan"},
    "assignment": {"assignment", "exercise", "problem statement", "problem set", "drill and practice"}
    | {"homework", "worksheet", "open opdracht", "gesloten opdracht"},
    "lecture": {"lecture", "lecture notes", "slide", "slides", "script", "presentation"},
    "tutorial": {"tutorial", "handleiding"},
}


def type_of_genres(genres: Iterable[str]) -> str | None:
    """Our type for resource types of LOM, HCRT or free text. Most, such as `video`, have none."""
    words = {re.split("[/#]", genre)[-1].replace("_", " ").lower() for genre in genres}
    return next((name for name, known in _FOREIGN_WORDS.items() if words & known), None)


def resource_type(record: Record) -> ResourceType | None:
    name = record.value(Field.TYPE) or ""
    if name == "lecture" and _is_slides(record):
        return SLIDES
    return RESOURCE_TYPES.get(name)


def _is_slides(record: Record) -> bool:
    media_type = record.value(Field.FORMAT) or ""
    return "presentation" in media_type or "powerpoint" in media_type or "slide" in record.values(Field.GENRE)
