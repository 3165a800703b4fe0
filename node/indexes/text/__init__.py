"""The text index of one audience, in tantivy.

Tantivy's own BM25 depends on the other documents of the index, deleted ones included, so its scores cannot be
compared between nodes. Here the writer works out how strongly each word and topic marks a record, and stores
that degree as part of the term. A search adds up degrees times the weights that the asker gives.
"""
