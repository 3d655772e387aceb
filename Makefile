PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: digits setup test lint pins

digits: $(INSTALLED)
	$(BIN)/snakemake

setup: $(INSTALLED)

test: $(INSTALLED)
	$(BIN)/pytest

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow/rules
	$(BIN)/snakemake --lint

# Needs uv. The file holds versions alone, so it works with any package index.
pins:
	uv pip compile --universal --python-version 3.11 --all-extras --no-header --no-annotate \
		--quiet pyproject.toml --output-file requirements.txt

$(INSTALLED): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("metricfuse needs Python 3.11 or later; try: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.txt
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@
