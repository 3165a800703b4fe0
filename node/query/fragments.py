"""Finds the triples that fragments ask for, in this node's store or in a mirror."""

from pathlib import Path

from pyoxigraph import QueryTriples, RdfFormat, Store

from node.query import engine
from node.query.answer import BoundedBuffer
from node.query.errors import QueryError
from node.query.ranking import RANKED_ROWS, ranking
from node.query.selectivity import Reach, reach
from protocols.fragments import TALLY_COUNT, Fragment, Tally, tally_key
from protocols.namespaces import XSD


def fragment_triples(path: Path, base: str, fragments: list[Fragment]) -> bytes:
    found: list[bytes] = []
    everything = BoundedBuffer()
    with engine.reading(path) as store:
        for fragment in fragments:
            values = list(fragment.values)
            if fragment.subjects_of is not None:
                values = _subjects(found[fragment.subjects_of])
            given = f"VALUES {fragment.variable} {{ {' '.join(values)} }}" if fragment.variable else ""
            if given and not values:
                found.append(b"")
            elif fragment.tally:
                found.append(_tally(store, base, fragment, fragment.tally, _body(fragment, given)))
            else:
                found.append(_triples(store, fragment, given or _leaders(store, path, fragment)))
            everything.write(found[-1])
    return everything.getvalue()


def _subjects(n_triples: bytes) -> list[str]:
    return [subject.decode() for subject in {line[: line.index(b" ")] for line in n_triples.splitlines()}]


def _body(fragment: Fragment, given: str) -> str:
    """The engine keeps the order of patterns that look alike to it, and LATERAL makes it start at `given`."""
    patterns = " ".join(map(str, sorted(fragment.patterns, key=reach)))
    body = patterns + "".join(f" FILTER {condition}" for condition in fragment.filters)
    return f"{given} LATERAL {{ {body} }}" if given else body


def _leaders(store: Store, path: Path, fragment: Fragment) -> str:
    """A VALUES block with the start of the fragment's order, if all the wanted solutions lie within it."""
    limit = fragment.limit
    if not limit or limit > RANKED_ROWS or min(map(reach, fragment.patterns)) <= Reach.FEW:
        return ""
    if not (index := ranking(store, path, fragment)):
        return ""
    for length in (limit, 16 * limit, RANKED_ROWS):
        given = f"VALUES ({' '.join(index.variables)}) {{ {' '.join(index.rows[:length])} }}"
        enough = engine.select(store, f"SELECT * {{ {_body(fragment, given)} }} LIMIT {limit}")
        if sum(1 for _ in enough) == limit:
            return given
        if length >= len(index.rows):
            break
    return ""


def _triples(store: Store, fragment: Fragment, given: str) -> bytes:
    query = f"CONSTRUCT {{ {' '.join(map(str, fragment.patterns))} }} {{ {_body(fragment, given)} }}"
    if fragment.limit is not None:
        query += f" ORDER BY {' '.join(fragment.order)}" if fragment.order else ""
        query += f" LIMIT {fragment.limit}"
    triples, lines = engine.run(store, query), BoundedBuffer()
    assert isinstance(triples, QueryTriples)
    triples.serialize(lines, RdfFormat.N_TRIPLES)
    return lines.getvalue()


def _tally(store: Store, base: str, fragment: Fragment, tally: Tally, body: str) -> bytes:
    """Counts are written as triples about subjects under the node's base, so they travel like any others."""
    keys = " ".join(tally.keys)
    counted = f"DISTINCT {fragment.subject}" if tally.subjects else "*"
    name = max(*tally.keys, *(term for pattern in fragment.patterns for term in pattern), key=len)
    query = f"SELECT (COUNT({counted}) AS ?n{'n' * len(name)}) {keys} {{ {body} }}"
    properties = [tally_key(number) for number in range(len(tally.keys))]
    lines: dict[str, None] = {}
    for number, (count, *values) in enumerate(engine.select(store, query + (keys and f" GROUP BY {keys}"))):
        if count is None or None in values:
            raise QueryError("a tally's keys must be variables of its patterns")
        if (total := count.value) != "0":
            # With one key, all the values that have the same count can share a subject.
            row = f"<{base}/resources/#tally-{total if len(values) == 1 else number}>"
            lines[f'{row} {TALLY_COUNT} "{total}"^^<{XSD}integer> .\n'] = None
            for key, value in zip(properties, values, strict=False):
                lines[f"{row} {key} {value} .\n"] = None
    return "".join(lines).encode()
