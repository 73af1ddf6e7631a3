PYTHON ?= python3
BIN := .venv/bin
PIP_INSTALL := $(BIN)/python -m pip install
INSTALL := $(PIP_INSTALL) --quiet --constraint constraints.txt --editable
# In their own order, or the files with a few long tests would come last, and leave a core idle.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile \
	--no-loadscope-reorder

.PHONY: demo test quick lint data models commands

demo: .venv/.core
	$(BIN)/cefrlp demo

test: lint
	$(BIN)/cefrlp resources spacy wordnet
	$(PYTEST)

quick: .venv/.dev
	$(PYTEST) -m "not slow"

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

data: .venv/.dev
	$(BIN)/python -m tests.real_data

models: .venv/.dev
	$(BIN)/python -m tests.hub

commands: .venv/.dev
	$(BIN)/python -m tests.manual > docs/commands.md

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[dev]'
	touch $@ .venv/.core
