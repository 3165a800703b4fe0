"""Patterns that propose where a fact may stand. They err towards too many; the ranker chooses."""
