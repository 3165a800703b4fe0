"""Rewrites the catalog's file without its free pages, in which deleted values linger."""

import contextlib
import os
import shutil

import lmdb

from node.catalog.store import Catalog, CatalogError, CatalogInUse
from node.home import Home


def compact_if_due(home: Home) -> None:
    """It stays due while another process has the catalog open."""
    if not home.compaction_due.exists():
        return
    draft = home.catalog.with_suffix(".compact")
    with contextlib.suppress(CatalogInUse), Catalog.alone(home):
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700)
        try:
            with lmdb.open(os.fsdecode(home.catalog), readonly=True, lock=False) as environment:
                environment.copy(os.fsdecode(draft), compact=True)
            with (draft / "data.mdb").open("rb") as copy:
                os.fsync(copy.fileno())
            (home.catalog / "lock.mdb").unlink(missing_ok=True)
            (draft / "data.mdb").replace(home.catalog / "data.mdb")
        except lmdb.Error as error:
            raise CatalogError(f"{home.catalog}: cannot compact the catalog: {error}") from error
        finally:
            shutil.rmtree(draft)
        home.compaction_due.unlink()
