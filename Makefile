# Needs only make and Python 3.11, 3.12 or 3.13. Each target sets up .venv/ for itself.
CORES ?= all
# These are the Pythons that every pin in envs/ has a wheel for.
PINNED := -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))'
PYTHON ?= $(shell for python in python3 python3.13 python3.12 python3.11 python; do \
	$$python $(PINNED) 2>/dev/null && echo $$python && break; done)
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile
# Imports are most of a short job, and Python may have been told not to cache bytecode itself.
COMPILE := $(BIN)/python -W ignore -m compileall -qq -j 0 -x '/(tests|pip)/' .venv/lib || true

.PHONY: run test lint bench install bytecode

run: bytecode
	$(BIN)/python -m featforge run --configfile workflow/presets/quick.yaml --cores $(CORES) $(ARGS)

test: .venv/.dev bytecode
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/python -m mypy
	$(BIN)/lint-imports --no-cache

bench: .venv/.dev bytecode
	$(BIN)/python -m benchmarks $(ARGS)

install: bytecode

bytecode: .venv/.installed
	@$(BIN)/python -m compileall -q src

.venv/.installed: pyproject.toml envs/requirements.txt
	@test -n "$(PYTHON)" || { echo "Python 3.11 to 3.13 is needed: make PYTHON=/path/to/it"; exit 1; }
	test -x $(BIN)/pip || "$(PYTHON)" -m venv .venv
	$(PIP) --requirement envs/requirements.txt --editable .
	$(COMPILE)
	touch $@

.venv/.dev: .venv/.installed envs/requirements-dev.txt
	$(PIP) --requirement envs/requirements-dev.txt
	$(COMPILE)
	touch $@
