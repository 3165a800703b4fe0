"""A source's include and exclude patterns. They are written as in .gitignore, and ignore letter case."""

import re
import unicodedata

from pathspec import GitIgnoreSpec

from node.catalog.entry import Source
from node.errors import EdumeshError


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()


def _compiled(patterns: tuple[str, ...]) -> GitIgnoreSpec | None:
    lines = [_folded("\\" + pattern if pattern.startswith("#") else pattern) for pattern in patterns]
    try:
        return GitIgnoreSpec.from_lines(lines) if lines else None
    except (ValueError, re.error) as error:
        raise EdumeshError(f"cannot use the patterns {', '.join(map(repr, patterns))}: {error}") from None


class Patterns:
    def __init__(self, source: Source) -> None:
        self._include, self._exclude = _compiled(source.include), _compiled(source.exclude)

    def excludes(self, path: str) -> bool:
        """A folder's path ends in a slash."""
        return self._exclude is not None and self._exclude.match_file(_folded(path).replace("\n", " "))

    def takes(self, path: str) -> bool:
        if self.excludes(path):
            return False
        return self._include is None or self._include.match_file(_folded(path).replace("\n", " "))
