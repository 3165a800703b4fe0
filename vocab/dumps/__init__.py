"""Reads MediaWiki XML dumps and their wikitext."""
