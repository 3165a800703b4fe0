"""The formats that are read, and how a file is matched with one."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from node.documents.document import UnreadableDocument


@dataclass(frozen=True, slots=True)
class Format:
    label: str
    # A module of `node.documents.readers` with `read(source, draft)`, imported when first needed.
    reader: str
    # The first is the one that documents report.
    media_types: tuple[str, ...]
    extensions: tuple[str, ...]
    binary: bool = False


_OFFICE = "application/vnd.openxmlformats-officedocument."
HTML = Format(
    "HTML", "web_page", ("text/html", "application/xhtml+xml"), (".html", ".htm", ".xhtml", ".shtml")
)
PDF = Format("PDF", "pdf", ("application/pdf", "application/x-pdf"), (".pdf",), binary=True)
TEXT = Format("text", "plain_text", ("text/plain",), (".txt", ".text"))
FORMATS = (
    HTML,
    PDF,
    TEXT,
    Format("DOCX", "word", (_OFFICE + "wordprocessingml.document",), (".docx",), binary=True),
    Format("PPTX", "slides", (_OFFICE + "presentationml.presentation",), (".pptx",), binary=True),
    Format(
        "Markdown", "markdown", ("text/markdown", "text/x-markdown"), (".md", ".markdown", ".rmd", ".qmd")
    ),
    Format("notebook", "notebook", ("application/x-ipynb+json",), (".ipynb",)),
    Format("LaTeX", "latex", ("application/x-tex", "text/x-tex", "application/x-latex"), (".tex", ".latex")),
    Format("reStructuredText", "rst", ("text/x-rst", "text/prs.fallenstein.rst"), (".rst",)),
)
_BY_EXTENSION = {extension: format for format in FORMATS for extension in format.extensions}
_BY_MEDIA_TYPE = {media_type: format for format in FORMATS for media_type in format.media_types}


def is_document_name(name: str) -> bool:
    return PurePosixPath(name).suffix.lower() in _BY_EXTENSION


def is_hidden_or_lock(name: str) -> bool:
    """Dot files, the lock files of Office, and the folder that macOS adds to archives."""
    return PurePosixPath(name).name.startswith((".", "~$", "__MACOSX"))


def format_of(content: bytes, name: str, content_type: str | None) -> Format:
    if content.startswith(b"%PDF-"):
        return PDF
    media_type = (content_type or "").partition(";")[0].strip().lower()
    extension = PurePosixPath(name).suffix.lower()
    served, named = _BY_MEDIA_TYPE.get(media_type), _BY_EXTENSION.get(extension)
    # Servers call whatever they do not know text/plain, so there the name says more.
    if found := (named or served if served is TEXT else served or named):
        return found
    what = extension or media_type or "no file extension"
    known = ", ".join(format.label for format in FORMATS)
    raise UnreadableDocument(f"unsupported format ({what[:80]!r}); readable formats are {known}")
