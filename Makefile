PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/pip install --quiet --no-deps
LOCK := $(BIN)/uv pip compile --quiet --universal --python-version 3.15 --no-header --no-annotate pyproject.toml

.PHONY: setup serve test test-bounds lint bench lock

# ARGS goes to the command that a target runs: make test ARGS="-k lids"

setup: $(VENV)/dev-installed

serve: $(VENV)/installed
	$(BIN)/irispbt serve $(ARGS)

test: setup
	$(BIN)/pytest $(ARGS)

test-bounds: setup
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest tests/pbt tests/segmentation tests/matching/test_compare.py tests/matching/test_gallery.py $(ARGS)

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

bench: setup
	$(BIN)/python -m benchmarks.speed $(ARGS)

lock: setup
	$(LOCK) --output-file requirements.lock $(ARGS)
	$(LOCK) --all-extras --constraints requirements.lock --output-file requirements-dev.lock $(ARGS)

$(VENV)/installed: requirements.lock pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) --requirement requirements.lock --editable .
	touch $@

$(VENV)/dev-installed: $(VENV)/installed requirements-dev.lock
	$(INSTALL) --requirement requirements-dev.lock
	touch $@
