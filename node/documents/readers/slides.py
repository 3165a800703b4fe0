"""PowerPoint presentations: each slide's title, text, tables and speaker's notes."""

from collections.abc import Iterator
from typing import Any

import pptx
from pptx.oxml.ns import qn

from node.documents.document import Role
from node.documents.draft import BODY, MARGIN, Draft, Place, Style
from node.documents.readers import office
from node.documents.readers.typography import mark_headings

_TITLES = ("title", "ctrTitle")
_NOT_CONTENT = ("sldNum", "sldImg", "dt")
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_DEFAULT_CENTIPOINTS = 1800


def read(content: bytes, draft: Draft) -> None:
    presentation = pptx.Presentation(office.open_package(content, "PPTX"))
    for relation in presentation.part.package._rels.values():
        if relation.reltype.endswith("/core-properties"):
            office.note_properties(relation.target_part._element, draft)  # type: ignore[attr-defined]
    footers: set[str] = set()
    for number, slide in enumerate(presentation.slides):
        heading = Place(Role.HEADING, 1) if number else Place(Role.TITLE)
        # Shapes are stored in drawing order, in which the title can come last.
        for shape in sorted(_shapes(slide.element), key=lambda shape: _kind(shape) not in _TITLES):
            kind = _kind(shape)
            if kind in ("ftr", "hdr"):
                if (text := "".join(shape.itertext())) not in footers:
                    footers.add(text)
                    _write_text(shape, MARGIN, slide.part, draft)
            elif kind in _TITLES:
                _write_text(shape, heading, slide.part, draft)
            elif shape.tag == qn("a:tbl"):
                _write_table(shape, slide.part, draft)
            elif kind not in _NOT_CONTENT:
                _write_text(shape, Place(Role.LIST_ITEM) if kind == "body" else BODY, slide.part, draft)
        if number == 0 and not any(passage.place.role is Role.TITLE for passage in draft.passages):
            mark_headings(draft)
        if slide.has_notes_slide:
            for shape in _shapes(slide.notes_slide.element):
                if _kind(shape) == "body":
                    _write_text(shape, BODY, slide.notes_slide.part, draft)


def _shapes(slide: Any) -> Iterator[Any]:
    for shape in slide.iter(qn("p:sp"), qn("a:tbl")):
        if next(shape.iterancestors(_FALLBACK), None) is None:
            yield shape


def _kind(shape: Any) -> str:
    """The type of placeholder that a shape fills, if any."""
    placeholder = next(shape.iter(qn("p:ph")), None)
    return "" if placeholder is None else str(placeholder.get("type", "body"))


def _write_table(table: Any, part: Any, draft: Draft) -> None:
    for row in table.iterchildren(qn("a:tr")):
        number = draft.next_row()
        for column, cell in enumerate(row.iterchildren(qn("a:tc"))):
            _write_text(cell, Place(Role.TABLE_CELL, 0, number, column), part, draft)


def _write_text(shape: Any, place: Place, part: Any, draft: Draft) -> None:
    for paragraph in shape.iter(qn("a:p")):
        size = 0.0
        for run in paragraph.iterchildren(qn("a:r"), qn("a:br")):
            if run.tag == qn("a:br"):
                draft.end_block(place, size)
                continue
            font = run.find(qn("a:rPr"))
            settings = {} if font is None else font.attrib
            size = size or int(settings.get("sz", _DEFAULT_CENTIPOINTS)) / 100
            click = next(run.iter(qn("a:hlinkClick")), None)
            relation = None if click is None else part.rels.get(click.get(qn("r:id")))
            link = relation.target_ref if relation and relation.is_external else ""
            emphasis = any(settings.get(name) in ("1", "true") for name in "bi")
            draft.write(run.findtext(qn("a:t")) or "", Style(emphasis, link=link))
        draft.end_block(place, size)
