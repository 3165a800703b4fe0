"""Seeded trials of a federation against the store that holds everything."""

from random import Random

from pyoxigraph import Store

from tests.querying.drawing import QueryDrawer, draw_entries, draw_foreign, quads_of
from tests.querying.simulation import Simulation, Site

# The last lies under the first, as on a shared host.
BASES = ["https://a.example", "https://b.example", "https://a.example/physics"]


class World:
    """Three nodes, and with an odd seed two plain endpoints, one of which caps its rows."""

    def __init__(self, folder, seed):
        self.seed, random = seed, Random(seed)
        entries, self._iris = draw_entries(random, BASES, 18)
        sites = [
            Site(folder / f"{seed}-{n}", base, quads_of(base, entries[base])) for n, base in enumerate(BASES)
        ]
        if seed % 2:
            first, second = draw_foreign(random, self._iris, 2)
            sites += [
                Site(folder / f"{seed}-x", None, first),
                Site(folder / f"{seed}-y", None, second, cap=150),
            ]
        self.federation, self.union = Simulation(sites), Store()
        for site in sites:
            self.union.extend(site.store)

    def queries(self, count):
        drawer = QueryDrawer(Random(self.seed), self._iris, slices_within=not self.seed % 2)
        return [drawer.query() for _ in range(count)]

    async def agrees(self, query):
        answer = await self.federation.ask(query.text)
        return query.agrees(answer, self.union) and not any(o.missing for o in self.federation.outcomes)
