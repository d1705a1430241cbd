# Each target sets up what it needs in .venv. Choose the interpreter with PYTHON=python3.12.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := -m pip install --quiet
LOWEST := .venv/lowest
# Running the exported SQL is slow, and no library has a part in writing it.
LOWEST_TESTS := tests --ignore=tests/ui --ignore=tests/browser --ignore=tests/server \
	--deselect=tests/core/codegen/test_agreement.py::test_sql
KERNEL_SOURCES := $(shell grep -rlE --include='*.py' 'dtree_core\.compiled' dtree_core)

# Or every worker, server and child process would compile each module, and pytest rewrite each test.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-quick test-lowest lint bench

run: .venv/.run
	$(BIN)/dtree-lab $(ARGS)

test: .venv/.kernels
	$(BIN)/python -m pytest --numprocesses=auto $(ARGS)

test-quick: .venv/.kernels
	$(BIN)/python -m pytest --numprocesses=auto --quick $(ARGS)

# Two versions of numba would overwrite each other's cache.
test-lowest: $(LOWEST)/.dev
	NUMBA_CACHE_DIR="$(CURDIR)/$(LOWEST)/kernels" \
		$(LOWEST)/bin/python -m pytest -p no:cacheprovider $(or $(ARGS),$(LOWEST_TESTS))

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.run: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python $(INSTALL) --constraint requirements.txt --editable .
	touch $@

# pip would compile on one core, and the libraries' own tests too.
.venv/.dev: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python $(INSTALL) --constraint requirements.txt --no-compile --editable ".[dev]"
	$(BIN)/python -m compileall -q -j 0 -x /tests/ .venv/lib
	touch $@ .venv/.run

.venv/.kernels: .venv/.dev $(KERNEL_SOURCES)
	$(BIN)/python -m tests.kernels
	touch $@

$(LOWEST)/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m venv $(LOWEST)
	sed -n '/^dependencies/,/^]/s/^ *"\(.*\)>=\(.*\)",$$/\1==\2/p' pyproject.toml > $(LOWEST)/versions.txt
	$(LOWEST)/bin/python $(INSTALL) --requirement $(LOWEST)/versions.txt --no-compile --editable ".[dev]"
	touch $@
