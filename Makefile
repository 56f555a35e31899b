PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/pip install --quiet --no-deps
LOCK := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml
SOURCES := $(shell find app -name '*.py')

.PHONY: setup serve test test-bounds lint bench lock

# ARGS goes to the command that a target runs: make test ARGS="-k lids"

setup: $(VENV)/dev-installed

serve: $(VENV)/installed $(VENV)/kernels-current
	$(BIN)/irispbt serve $(ARGS)

test: setup $(VENV)/kernels-current
	$(BIN)/pytest $(ARGS)

# numba would reuse cached kernels that lack the checks, so these get a cache of their own.
test-bounds: setup $(VENV)/kernels-current
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=$(abspath $(VENV))/checked-kernels $(BIN)/pytest tests/pbt tests/segmentation $(ARGS)

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

bench: setup $(VENV)/kernels-current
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

# numba's cache misses an edit to a kernel that another file's kernel calls.
$(VENV)/kernels-current: $(SOURCES) | $(VENV)/installed
	find app -name '*.nb[ic]' -delete
	rm -rf $(VENV)/checked-kernels
	touch $@
