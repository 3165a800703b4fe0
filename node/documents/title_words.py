"""What a line's wording says about its fitness as a title."""

import re

from node.documents.limits import MAX_TITLE_CHARACTERS

_PLACEHOLDER = re.compile(
    r"""
    (?:untitled|no\ title|new|unbenannt|sans\ titre)(?:\ (?:document|page|presentation|notebook))?[\s\d-]*
    | (?:(?:word|html|document|page|slide|presentation|notebook|your|the|my|course|insert)\ )*
      (?:title|document|presentation|slide|page|template|name)(?:\ (?:goes\ )?here)?[\s\d]*
    | powerpoint[\ -]\w+ | pr[äée]sentation\ powerpoint | click\ to\ (?:add|edit).*
    | (?:microsoft\ (?:office\ )?(?:word|powerpoint)\ -\ ).*
    | home(?:\ ?page)? | index | main | default | welcome | readme | none | null | true | false | about
    | (?:table\ of\ )?contents | menu | navigation | skip\ to\ .* | jupyter\ notebook | r\ notebook
    | mit\ opencourseware | (?:your\ )?(?:name|student\ id)\s?[:_].*
    | .*\.(?:docx?|pptx?|pdf|dvi|tex|rtf|html?|md|rmd|ipynb|txt|indd|ps|odt)
    | (?:https?://|www\.|[a-z]:\\|/)\S* | \S+@\S+ | .*(?:\{\{|\}\}|\{%|\$\{).*
    | \$\w+\$ | \[[^\]]*\] | (?:<[^>]*>\ ?)+
    """,
    re.IGNORECASE | re.VERBOSE,
)
# These head a part of a document, so they name the whole only when nothing else does.
_SECTION = re.compile(
    r"(?:[\divx]+[.)]? )?(?:(?:course|general|learning) )?(?:introduction|overview|description|instructions"
    r"|objectives|goals|abstract|summary|outline|agenda|announcements|instructors?|staff|prerequisites"
    r"|information|logistics|grading|background|setup|imports|meeting times"
    r"|(?:problem|question|part) \(?\w\b.*)\W*",
    re.IGNORECASE,
)
INSTITUTION = re.compile(
    r"(?:the )?(?:[\w.&'-]+ ){0,4}(?:university|college|institute of technology)(?: (?:of|at) [\w ,-]{2,40})?"
    r"|(?:department|school|faculty) of [\w ,&]+",
    re.IGNORECASE,
)
RUNS_ON = re.compile(r"(?:[,;:&–—-]|\b(?:and|of|to|in|for|the|on|with|an?))$", re.IGNORECASE)
# Arrangements, which a handout often sets in the same type as its title.
_ARRANGEMENT = re.compile(
    r"(?:(?:class|course|lecture|meeting|office) )?(?:time|location|room|hours|instructors?|professor"
    r"|lecturer|directions|next|previous"
    r"|due(?: date)?|date|assigned|distributed|e-?mail|phone|credits)s? ?:.*|due .*\d.*|.{0,25}\d:\d\d.{0,25}"
    r"|.*_{4}.*|.*\) ?\d? [+=] .*",
    re.IGNORECASE,
)
_KINDS = (
    r"homework|hw|assignment|problem set|pset|lab(?:oratory)?|project|lecture|quiz|exam(?:ination)?|midterm"
    r"|worksheet|exercises?|tutorial|recitation"
)
_KIND = re.compile(rf"\b(?:{_KINDS}|syllabus|notes|test|final|week|chapter|program)(?![a-z])", re.IGNORECASE)
_PIECE_OF_WORK = re.compile(
    rf"(?:[a-z]+ ){{0,2}}(?:{_KINDS}) ?(?:#|no\.|number)? ?(?:\d{{1,2}}|[ivx]{{1,3}})\b.{{0,60}}"
    r"|(?:first|second|third|final|midterm|practice) exam(?:ination)?",
    re.IGNORECASE,
)


def is_acceptable(title: str) -> bool:
    return (
        len(title) <= MAX_TITLE_CHARACTERS
        and sum(map(str.isalpha, title)) >= 2
        and not _PLACEHOLDER.fullmatch(title)
    )


def names_a_work(title: str) -> bool:
    """Acceptable, and not the heading of a section, an institution or an arrangement."""
    return is_acceptable(title) and not any(
        pattern.fullmatch(title) for pattern in (_SECTION, INSTITUTION, _ARRANGEMENT)
    )


def names_a_kind(title: str) -> bool:
    """Whether it says what sort of document it heads, which a course's name alone does not."""
    return _KIND.search(title) is not None


def names_a_piece_of_work(line: str) -> bool:
    """As "Problem Set 5" and "Final Exam" do."""
    return _PIECE_OF_WORK.fullmatch(line) is not None
