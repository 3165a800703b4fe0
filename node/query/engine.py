"""Every call of the SPARQL engine goes through here. For workers only."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from pyoxigraph import QueryBoolean, QuerySolutions, QueryTriples, Store

from node.query.errors import QueryError, StoreDamaged
from node.query.guard import checked, refuse_service
from protocols.namespaces import PREFIXES

_OPEN_STORES = 4

Results = QuerySolutions | QueryBoolean | QueryTriples


@lru_cache(maxsize=_OPEN_STORES)
def _open(path: Path) -> Store:
    return Store.read_only(str(path))


@contextmanager
def reading(source: Path | Store) -> Iterator[Store]:
    """Results are computed as they are read, so read them within this. A store on disk must never change."""
    try:
        yield _open(source) if isinstance(source, Path) else source
    except (OSError, RuntimeError) as error:
        if isinstance(error, OSError) or "corrupt" in str(error).lower().partition("<")[0]:
            _open.cache_clear()
            raise StoreDamaged("this node is rebuilding a damaged index; ask again") from None
        raise QueryError(str(error)) from None


def run(store: Store, text: str) -> Results:
    refuse_service(text)
    try:
        return store.query(text, prefixes=PREFIXES)
    except SyntaxError:
        return store.query(checked(text), prefixes=PREFIXES)


def select(store: Store, text: str) -> QuerySolutions:
    solutions = run(store, text)
    assert isinstance(solutions, QuerySolutions)
    return solutions
