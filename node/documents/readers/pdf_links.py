"""The web links of a PDF page, which are rectangles laid over its text."""

import ctypes
from typing import Any

import pypdfium2.raw as pdfium

from node.documents.limits import MAX_PDF_PAGE_LINKS

_LINK_CHARACTERS = 300
_TOLERANCE_POINTS = 4


def links_of(document: Any, page: Any, text_page: Any) -> dict[int, str]:
    """The address for the index of each character that is part of a link."""
    links: dict[int, str] = {}
    position, link, area = ctypes.c_int(), pdfium.FPDF_LINK(), pdfium.FS_RECTF()
    address = ctypes.create_string_buffer(2048)
    for _ in range(MAX_PDF_PAGE_LINKS):
        if not pdfium.FPDFLink_Enumerate(page, position, ctypes.byref(link)):
            break
        address.value = b""
        pdfium.FPDFAction_GetURIPath(document, pdfium.FPDFLink_GetAction(link), address, len(address))
        if address.value and pdfium.FPDFLink_GetAnnotRect(link, area):
            middle = (area.top + area.bottom) / 2
            first, last = (
                pdfium.FPDFText_GetCharIndexAtPos(
                    text_page, x, middle, 2 * _TOLERANCE_POINTS, _TOLERANCE_POINTS
                )
                for x in (area.left + 2, area.right - 2)
            )
            if 0 <= first <= last < first + _LINK_CHARACTERS:
                links.update(dict.fromkeys(range(first, last + 1), address.value.decode(errors="replace")))
    return links
