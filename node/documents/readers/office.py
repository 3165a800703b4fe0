"""What Word and PowerPoint files share: a zip container and core properties."""

import zipfile
from io import BytesIO
from typing import Any

from node.documents.document import UnreadableDocument
from node.documents.draft import Draft
from node.documents.limits import MAX_MARKUP_BYTES, MAX_PACKAGE_PARTS

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_PROPERTY_NAMES = {"creator": "author"}
_PROPERTIES = ("title", "creator", "subject", "keywords", "description", "language", "created", "modified")


def open_package(content: bytes, label: str) -> BytesIO:
    """A copy that holds the XML and empty stand-ins for the media, so that pictures are never unpacked."""
    if content.startswith(_COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in content:
            raise UnreadableDocument("encrypted: it needs a password")
        raise UnreadableDocument(f"in the old binary Office format; save it as {label}")
    slim = BytesIO()
    with zipfile.ZipFile(BytesIO(content)) as package, zipfile.ZipFile(slim, "w") as copy:
        parts = {part.filename: part for part in package.infolist()}
        if len(parts) > MAX_PACKAGE_PARTS:
            raise UnreadableDocument(f"too large: over {MAX_PACKAGE_PARTS:,} parts")
        markup = {name for name in parts if name.lower().endswith((".xml", ".rels"))}
        if sum(parts[name].file_size for name in markup) > MAX_MARKUP_BYTES:
            raise UnreadableDocument(f"too large: unpacks to over {MAX_MARKUP_BYTES // 2**20} MB of XML")
        for name, part in parts.items():
            with package.open(part) as stream:
                copy.writestr(name, stream.read(part.file_size if name in markup else 0))
    return slim


def note_properties(properties: Any, draft: Draft) -> None:
    """`properties` is the root element of the core properties part."""
    for element in properties.iterchildren("{*}*"):
        name = element.tag.rpartition("}")[2]
        if name in _PROPERTIES:
            draft.note(_PROPERTY_NAMES.get(name, name), element.text or "")
