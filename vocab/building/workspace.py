"""The folder where a build keeps what it has done, so that it needs little memory and can be taken up again."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from vocab.columns import Columns


@contextmanager
def _whole(path: Path) -> Iterator[BinaryIO]:
    """The file exists complete or not at all."""
    partial = path.with_suffix(".partial")
    with partial.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


@dataclass(frozen=True)
class Workspace:
    folder: Path

    def prepare(self, job: str) -> bool:
        """Empties the folder unless it holds work on the same job, and says whether it does."""
        label = self.folder / "job"
        if label.exists() and label.read_bytes() == job.encode():
            return True
        self.remove()
        self.folder.mkdir()
        label.write_bytes(job.encode())
        return False

    def remove(self) -> None:
        (self.folder / "job").unlink(missing_ok=True)
        if self.folder.exists():
            shutil.rmtree(self.folder)

    def has(self, name: str) -> bool:
        return (self.folder / f"{name}.npz").exists()

    def save(self, name: str, arrays: Columns) -> None:
        with _whole(self.folder / f"{name}.npz") as file:
            np.savez(file, allow_pickle=False, **arrays)

    @contextmanager
    def load(self, name: str) -> Iterator[Columns]:
        """Each array is read when it is asked for."""
        with np.load(self.folder / f"{name}.npz") as arrays:
            yield arrays

    def save_columns(self, columns: Columns) -> None:
        for name, column in columns.items():
            with _whole(self.folder / f"{name}.npy") as file:
                np.save(file, column)

    def column(self, name: str) -> NDArray[Any]:
        return np.asarray(np.load(self.folder / f"{name}.npy", mmap_mode="r"))

    def scans(self) -> Iterator[tuple[slice, Columns]]:
        """What was found in each batch, with the numbers that its pages have in the whole job."""
        first = number = 0
        while self.has(scan_name(number)):
            with self.load(scan_name(number)) as scan:
                pages = slice(first, first + len(scan["kinds"]))
                yield pages, scan
            first, number = pages.stop, number + 1

    def by_page(self, name: str) -> NDArray[Any]:
        return np.concatenate([scan[name] for _, scan in self.scans()])


def scan_name(number: int) -> str:
    return f"scan-{number}"
