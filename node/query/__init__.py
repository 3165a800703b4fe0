"""Evaluates queries on one store, in workers that can be killed and that cannot reach the network."""
