"""Takes in metadata that exists already: LOM, course packages, OAI-PMH and a node's own RDF.

A worker reads a file to its end into a spool of `Incoming` records, so a faulty file stores nothing.
`Intake` then describes and stores those that changed, a batch at a time.
"""
