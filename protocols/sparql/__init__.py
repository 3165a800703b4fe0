"""Reads a SPARQL query far enough to tell which triples it can depend on. It evaluates nothing."""
