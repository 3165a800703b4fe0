"""A record: what is asserted about one learning resource, and on whose word."""

from collections.abc import Iterable
from enum import StrEnum

from msgspec import Struct

TYPES = ("syllabus", "assignment", "exam", "tutorial", "lecture", "other")


class Origin(StrEnum):
    """Where a value came from."""

    AUTOMATIC = "automatic"
    INFERRED = "inferred"  # taken from another document of the same course
    EMBEDDED = "embedded"
    HARVESTED = "harvested"
    CURATOR = "curator"


class Field(StrEnum):
    """What a value says about the resource. The names are stored, so they never change."""

    TITLE = "title"
    OTHER_TITLE = "other_title"  # a translation or an alternative
    DESCRIPTION = "description"
    LANGUAGE = "language"  # BCP 47
    FORMAT = "format"  # media type
    TYPE = "type"  # one of TYPES
    LEVEL = "level"
    TOPIC = "topic"  # a Wikipedia URL; the assertion's label is the article's title
    KEYWORD = "keyword"
    COURSE_NUMBER = "course_number"
    COURSE_TITLE = "course_title"
    INSTRUCTOR = "instructor"
    AUTHOR = "author"
    YEAR = "year"  # four digits
    TERM = "term"
    READING = "reading"
    LICENCE = "licence"
    ORGANISATION = "organisation"
    DISCIPLINE = "discipline"
    ACCESS = "access"
    LOCATION = "location"  # the URL where the material can be had
    CONTACT = "contact"  # whom to ask for material that has no location
    SOURCE = "source"  # the foreign record that this one was imported from
    NOTE = "note"  # a remark on the description itself, such as a missing vocabulary
    # What foreign records say and our own describing does not, each kept as it was written.
    OTHER_LANGUAGE = "other_language"
    IDENTIFIER = "identifier"
    ISSUED = "issued"  # a date of any precision
    GENRE = "genre"  # a resource type from someone else's vocabulary
    RIGHTS = "rights"  # terms of use in words


REPEATABLE = frozenset(
    {
        Field.OTHER_TITLE,
        Field.DESCRIPTION,
        Field.TOPIC,
        Field.KEYWORD,
        Field.INSTRUCTOR,
        Field.AUTHOR,
        Field.READING,
        Field.DISCIPLINE,
        Field.NOTE,
        Field.OTHER_LANGUAGE,
        Field.IDENTIFIER,
        Field.GENRE,
        Field.RIGHTS,
    }
)


class Assertion(Struct, frozen=True, omit_defaults=True):
    """One value of one field. `spans` are the offsets of its evidence in the document's text."""

    field: Field
    value: str
    origin: Origin = Origin.AUTOMATIC
    confidence: float | None = None
    label: str | None = None
    language: str | None = None
    spans: tuple[tuple[int, int], ...] = ()


class Record(Struct, frozen=True):
    """A settled description: one assertion for each single field, and repeatable ones best first."""

    id: str
    assertions: tuple[Assertion, ...]

    def about(self, field: Field) -> list[Assertion]:
        return [assertion for assertion in self.assertions if assertion.field is field]

    def values(self, field: Field) -> list[str]:
        return [assertion.value for assertion in self.about(field)]

    def value(self, field: Field) -> str | None:
        return first_value(self.assertions, field)


def first_value(assertions: Iterable[Assertion], field: Field) -> str | None:
    return next((assertion.value for assertion in assertions if assertion.field is field), None)
