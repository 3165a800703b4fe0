"""Tantivy reports a damaged file by ValueError or by a panic, which is not even an Exception."""

from collections.abc import Iterator
from contextlib import contextmanager


class TextIndexDamaged(RuntimeError):
    """Making the index anew helps."""


@contextmanager
def watching_for_damage() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        if type(error) is ValueError or type(error).__name__ == "PanicException":  # it cannot be imported
            raise TextIndexDamaged(str(error)) from error
        raise
