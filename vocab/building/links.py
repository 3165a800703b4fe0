"""The links between topics, after redirects."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from vocab.building.arrays import distinct, halves, offsets_of, pairs, run_starts
from vocab.building.names import Names
from vocab.building.workspace import Workspace


def _links(workspace: Workspace, names: Names) -> Iterator[tuple[NDArray[np.int32], NDArray[np.int32]]]:
    for span, scan in workspace.scans():
        sources = np.repeat(np.where(names.counted[span], names.topics[span], -1), scan["link_counts"])
        targets = names.resolve(scan["target_hashes"])[scan["link_targets"]]
        kept = (sources >= 0) & (targets >= 0) & (sources != targets)
        yield halves(distinct(pairs(sources[kept], targets[kept])))


def link_topics(workspace: Workspace, names: Names) -> int:
    """Saves the links out of each topic, and gives the number of topics that have any."""
    from scipy.sparse import csr_array

    # Counting first lets each link go straight to its place, with no second copy of them all.
    sizes = np.zeros(names.topic_count, np.int64)
    for sources, _ in _links(workspace, names):
        np.add.at(sizes, sources, 1)
    offsets = offsets_of(sizes)
    links, free = np.empty(offsets[-1], np.int32), offsets[:-1].copy()
    for sources, targets in _links(workspace, names):
        starts = run_starts(sources)
        runs = np.diff(starts, append=len(sources))
        links[free[sources] + np.arange(len(sources)) - np.repeat(starts, runs)] = targets
        free[sources[starts]] += runs
    shape = (names.topic_count, names.topic_count)
    graph = csr_array((np.ones(len(links), np.bool_), links, offsets.astype(np.int32)), shape)
    graph.sum_duplicates()  # merged twins share links
    workspace.save_columns({"out_offsets": graph.indptr, "out_links": graph.indices})
    return int(np.count_nonzero(sizes))
