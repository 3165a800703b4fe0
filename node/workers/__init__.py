"""Starts, limits and kills the processes that do a node's risky or heavy work."""
