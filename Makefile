# Both commands make their own environment in .venv, and need only Python 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --disable-pip-version-check

.PHONY: demo test lint

demo: .venv/product
	$(BIN)/edumesh demo

test: .venv/tools
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/product: pyproject.toml | $(BIN)/python
	$(INSTALL) --editable .
	@touch $@

.venv/tools: pyproject.toml | $(BIN)/python
	$(INSTALL) --editable '.[dev,cluster]'
	@touch $@ .venv/product
