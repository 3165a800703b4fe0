"""The truth about a node's records, in LMDB. Everything else is derived from it.

with Catalog.open(home).write() as catalog:
    catalog.put(entry, text)
with Catalog.open(home).read() as catalog:
    catalog.view(Audience.PUBLIC).record(entry.id)
"""
