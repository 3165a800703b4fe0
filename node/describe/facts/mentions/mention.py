"""One place in a page that may state a fact."""

import re
import unicodedata
from typing import NamedTuple

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


class Mention(NamedTuple):
    first: int
    end: int  # the token after its last
    value: str
    key: str  # the same for all spellings of one value
    traits: dict[str, float]
    stated: bool = False  # a label says outright what it is


def normalised(text: str) -> str:
    """Letters and digits only, without case or accents."""
    return _NOT_ALPHANUMERIC.sub("", unicodedata.normalize("NFKD", text.replace("&", "and")).casefold())
