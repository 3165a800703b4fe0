"""The routes, one group a module."""
