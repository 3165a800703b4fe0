"""Text in, Wikipedia topics out.

The default method runs `mentions`, `senses`, `candidates`, `shortlist` and `indexer` in that order, with the
weights in `model`. The method of Medelyan, Witten and Milne (2008) is in `paper`.
"""
