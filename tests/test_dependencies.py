"""The tools for development bring packages of their own, which hide an undeclared one from other tests."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGES = ("node", "protocols", "vocab")


def canonical(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def imported():
    for package in PACKAGES:
        for path in (ROOT / package).rglob("*.py"):
            for statement in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(statement, ast.Import):
                    yield from (alias.name.partition(".")[0] for alias in statement.names)
                elif isinstance(statement, ast.ImportFrom):
                    yield statement.module.partition(".")[0]


def test_every_library_that_the_source_imports_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    declared = set(map(canonical, project["dependencies"] + project["optional-dependencies"]["cluster"]))
    providers = packages_distributions()
    libraries = set(imported()) - sys.stdlib_module_names - set(PACKAGES)
    assert "aiohttp" in libraries
    assert not {name for name in libraries if declared.isdisjoint(map(canonical, providers[name]))}
