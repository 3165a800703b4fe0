"""Makes a record's values fit to be written: text that XML allows, real language tags, real IRIs."""

import re
from functools import lru_cache
from urllib.parse import quote

from pyoxigraph import Literal, NamedNode

FORBIDDEN_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ABSOLUTE = re.compile(r"(?:https?|ftp)://[^\s/]|(?:urn|oai|doi|hdl|info|tag|mailto):\S+$", re.IGNORECASE)
_WEB = ("http://", "https://", "ftp://")
_LONE_PERCENT = re.compile("%(?![0-9A-Fa-f]{2})")
_YEAR = re.compile("[1-9][0-9]{3}")


def writable(text: str) -> str:
    return (text if text.isprintable() else FORBIDDEN_IN_XML.sub("", text)).strip()


@lru_cache(maxsize=1024)
def language_tag(tag: str | None) -> str | None:
    """`pt_BR` gives `pt-br`. What is no BCP 47 tag, or is LOM's word for "none", gives None."""
    tag = (tag or "").strip().replace("_", "-").lower()
    if tag in ("", "none", "x-none"):
        return None
    try:
        return Literal("", language=tag).language
    except ValueError:
        return None


def as_iri(text: str) -> str | None:
    """The text as an absolute IRI, escaped as a browser would. A local path or a script is none."""
    if not _ABSOLUTE.match(text):
        return None
    if _is_iri(text):
        return text
    address, mark, fragment = _LONE_PERCENT.sub("%25", writable(text)).partition("#")
    escaped = mark.join(quote(part, safe="%/:?@!$&'()*+,;=") for part in (address, fragment))
    return escaped if _is_iri(escaped) else None


def as_url(text: str | None) -> str | None:
    """Like `as_iri`, for addresses that a browser can open."""
    return as_iri(text) if text and text[:8].lower().startswith(_WEB) else None


def is_year(text: str) -> bool:
    return _YEAR.fullmatch(text) is not None


def _is_iri(text: str) -> bool:
    try:
        NamedNode(text)
    except ValueError:
        return False
    return True
