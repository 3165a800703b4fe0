"""An index of subjects in the order of some properties' values, which the RDF store lacks.

It is built when a generation is first asked for that order, and is removed with the generation.
"""

import contextlib
import hashlib
import os
import re
from pathlib import Path
from typing import NamedTuple

from pyoxigraph import Store

from node.query import engine
from protocols.fragments import Fragment
from protocols.sparql.outline import is_variable

RANKED_ROWS = 2000
_MOST_RANKINGS = 64
_PLAIN_KEY = re.compile(r"(\?\w+)|(ASC|DESC) \( (\?\w+) \)")


class Ranking(NamedTuple):
    variables: list[str]
    rows: list[str]  # the first ones, as the rows of a VALUES block


def ranking(store: Store, folder: Path, fragment: Fragment) -> Ranking | None:
    """For a fragment that is ordered by values of its subject, and then by the subject."""
    subject = fragment.subject
    properties = {p.object: p.predicate for p in fragment.patterns if not is_variable(p.predicate)}
    variables, patterns, keys = [subject], "", ""
    for key in fragment.order:
        if not (plain := _PLAIN_KEY.fullmatch(key)):
            return None
        variable, direction = plain[1] or plain[3], plain[2] or "ASC"
        if variable == subject and patterns:
            query = f"{{ {patterns} }} ORDER BY {keys} {direction}(?v0) LIMIT {RANKED_ROWS}"
            columns = " ".join(f"?v{number}" for number in range(len(variables)))
            return Ranking(variables, _rows(store, folder / "rankings", f"SELECT {columns} {query}"))
        if variable in variables or variable not in properties:
            return None
        patterns += f"?v0 {properties[variable]} ?v{len(variables)} . "
        keys += f"{direction}(?v{len(variables)}) "
        variables.append(variable)
    return None


def _rows(store: Store, folder: Path, query: str) -> list[str]:
    path = folder / hashlib.sha256(query.encode()).hexdigest()[:32]
    with contextlib.suppress(OSError):
        return path.read_bytes().decode().split("\n")[:-1]
    rows = [f"({' '.join(map(str, solution))})" for solution in engine.select(store, query)]
    with contextlib.suppress(OSError):  # on a full disk the index is not kept, and the answer still right
        folder.mkdir(exist_ok=True)
        if sum(1 for _ in folder.iterdir()) < _MOST_RANKINGS:
            draft = path.with_suffix(f".{os.getpid()}")
            with draft.open("wb") as file:
                file.write("".join(f"{row}\n" for row in rows).encode())
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    return rows
