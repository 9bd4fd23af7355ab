PYTHON ?= python3
CORES ?= all
BIN := .venv/bin

.PHONY: demo test test-slow lint general

demo: .venv/.has-test
	$(BIN)/snakemake --cores $(CORES) --config corpus=demo

test: demo
	$(BIN)/pytest -n auto --maxprocesses 4

test-slow: .venv/.has-dev
	$(BIN)/pytest -n 2 -m slow

lint: .venv/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/snakefmt --check Snakefile workflow/rules

general: .venv/.has-neural
	$(BIN)/python workflow/build_general.py "$(DATA)"

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "replaycm needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.has-test .venv/.has-dev .venv/.has-neural: .venv/.has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	@touch $@
