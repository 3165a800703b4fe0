"""The RDF store and the text index. Each audience has its own, so that one cannot leak into another."""
