"""Keeps the catalog in step with folders and single files."""
