"""Word documents: body, tables, text boxes, page headers and footers."""

import re
from collections.abc import Iterator
from typing import Any

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn

from node.documents.document import Role
from node.documents.draft import BODY, MARGIN, Draft, Place, Style
from node.documents.readers import office
from node.documents.readers.typography import mark_headings

_PARAGRAPH, _TABLE, _ROW, _CELL, _RUN, _TEXT = map(qn, ("w:p", "w:tbl", "w:tr", "w:tc", "w:r", "w:t"))
_TEXT_BOX, _HYPERLINK, _VALUE = map(qn, ("w:txbxContent", "w:hyperlink", "w:val"))
_BREAKS = (qn("w:br"), qn("w:cr"))
_CHARACTERS = {qn("w:tab"): " ", qn("w:ptab"): " ", qn("w:noBreakHyphen"): "-"}
# A fallback repeats its text box for old programs; the others hold text that was taken out.
_SKIPPED = (
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
    qn("w:del"),
    qn("w:moveFrom"),
)
_DEFAULT_HALF_POINTS = 22
_LINK_FIELD = re.compile(r' *HYPERLINK +"([^"]+)"')
_FIELD_CHARACTERS = 2_000


def read(content: bytes, draft: Draft) -> None:
    document = docx.Document(office.open_package(content, "DOCX"))
    for relation in document.part.package.rels.values():
        if relation.reltype == RELATIONSHIP_TYPE.CORE_PROPERTIES:
            office.note_properties(relation.target_part.element, draft)
    styles = {
        style.get(qn("w:styleId")): style for style in document.styles.element.iterchildren(qn("w:style"))
    }
    _write_margins(document, RELATIONSHIP_TYPE.HEADER, styles, draft)
    _Story(document.part, styles, draft).write(document.element.body, BODY)
    _write_margins(document, RELATIONSHIP_TYPE.FOOTER, styles, draft)
    mark_headings(draft)


def _write_margins(document: Any, kind: str, styles: dict[str, Any], draft: Draft) -> None:
    parts = [relation.target_part for relation in document.part.rels.values() if relation.reltype == kind]
    # First, odd and even pages, and each section, have their own copy of what is often the same header.
    for part in {"".join(part.element.itertext()): part for part in dict.fromkeys(parts)}.values():
        _Story(part, styles, draft).write(part.element, MARGIN)


def _find(element: Any, *tags: str) -> Iterator[Any]:
    """The outermost descendants with these tags, through content controls and other wrappers."""
    for child in element:
        if child.tag in tags:
            yield child
        elif child.tag not in _SKIPPED:
            yield from _find(child, *tags)


def _setting(elements: list[Any], group: str, name: str) -> str | None:
    """A formatting property from the first of the elements that sets it."""
    path = f"{qn('w:' + group)}/{qn('w:' + name)}"
    for element in elements:
        if (found := element.find(path)) is not None:
            return str(found.get(_VALUE, "1"))
    return None


def _is_on(value: str | None) -> bool:
    return value not in (None, "0", "false", "off", "none")


class _Story:
    """A stretch of paragraphs and tables: the body, or one header or footer."""

    def __init__(self, part: Any, styles: dict[str, Any], draft: Draft) -> None:
        self.part, self.styles, self.draft = part, styles, draft

    def write(self, container: Any, place: Place) -> None:
        for element in _find(container, _PARAGRAPH, _TABLE):
            if element.tag == _PARAGRAPH:
                self._write_paragraph(element, place)
                continue
            for row in _find(element, _ROW):
                number = self.draft.next_row()
                for column, cell in enumerate(_find(row, _CELL)):
                    self.write(cell, MARGIN if place == MARGIN else Place(Role.TABLE_CELL, 0, number, column))

    def _write_paragraph(self, paragraph: Any, around: Place) -> None:
        styles = self._lineage(_setting([paragraph], "pPr", "pStyle") or "Normal")
        place = _place_of(paragraph, styles) if around == BODY else around
        size, field = 0.0, ""
        for run in _find(paragraph, _RUN):
            sources = [run, *self._lineage(_setting([run], "rPr", "rStyle")), *styles]
            if _is_on(_setting(sources, "rPr", "vanish")):
                continue
            emphasis = any(_is_on(_setting(sources, "rPr", name)) for name in "bi")
            # Pasted links are often fields: an instruction in some runs, then the text, then an end mark.
            ended = any(mark.get(qn("w:fldCharType")) == "end" for mark in run.iterchildren(qn("w:fldChar")))
            field = "" if ended else (field + run.findtext(qn("w:instrText"), ""))[:_FIELD_CHARACTERS]
            style = Style(emphasis, link=self._link_of(run, field))
            for child in run:
                if child.tag in _BREAKS:
                    self.draft.end_block(place, size)
                    size = 0
                elif text := child.text if child.tag == _TEXT else _CHARACTERS.get(child.tag):
                    self.draft.write(text, style)
                    if not size and text.strip():
                        half_points = _setting(sources, "rPr", "sz") or ""
                        size = (int(half_points) if half_points.isdecimal() else _DEFAULT_HALF_POINTS) / 2
        self.draft.end_block(place, size)
        for box in _find(paragraph, _TEXT_BOX):
            self.write(box, around)

    def _lineage(self, style_id: str | None) -> list[Any]:
        styles: list[Any] = []
        while style_id in self.styles and len(styles) < 10:
            styles.append(self.styles[style_id])
            parent = styles[-1].find(qn("w:basedOn"))
            style_id = None if parent is None else parent.get(_VALUE)
        return styles

    def _link_of(self, run: Any, field: str) -> str:
        parent = run.getparent()
        if address := _LINK_FIELD.match(parent.get(qn("w:instr"), field)):
            return address[1]
        relation = self.part.rels.get(parent.get(qn("r:id"))) if parent.tag == _HYPERLINK else None
        return str(relation.target_ref) if relation and relation.is_external else ""


def _place_of(paragraph: Any, styles: list[Any]) -> Place:
    # Built-in styles keep their English names in the file whatever the language of Word.
    names = [name.get(_VALUE, "").lower() for style in styles for name in style.iterchildren(qn("w:name"))]
    for name in names:
        if name == "title":
            return Place(Role.TITLE)
        if heading := re.fullmatch(r"heading (\d)", name):
            return Place(Role.HEADING, int(heading[1]))
        if name in ("source code", "html preformatted", "code"):
            return Place(Role.CODE)
    if _is_on(_setting([paragraph, *styles], "pPr", "numPr")):
        return Place(Role.LIST_ITEM)
    return BODY
