"""Our six types in the vocabularies of LOM and of the German higher-education profile (HCRT)."""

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


def resource_type(record: Record) -> ResourceType | None:
    name = record.value(Field.TYPE) or ""
    if name == "lecture" and _is_slides(record):
        return SLIDES
    return RESOURCE_TYPES.get(name)


def _is_slides(record: Record) -> bool:
    media_type = record.value(Field.FORMAT) or ""
    return "presentation" in media_type or "powerpoint" in media_type or "slide" in record.values(Field.GENRE)
