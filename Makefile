PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test lint faults benchmarks

demo: .venv/runtime
	$(BIN)/senserec demo

test: .venv/development
	$(BIN)/pytest -n 4

faults: .venv/development
	FAULTS=100 $(BIN)/pytest -s tests/faults/test_faults.py

benchmarks: .venv/development
	$(INSTALL) '.[benchmarks]'
	$(BIN)/python -m benchmarks $(FILMS)

lint: .venv/development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/runtime: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/development: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[dev]' --no-compile
	touch $@ .venv/runtime
