"""Turns dumps into a vocabulary, in steps that run in parallel and keep their results on disk."""
