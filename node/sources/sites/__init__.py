"""Crawls course sites."""
