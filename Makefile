PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo test lint audit

# A sample keeps the demo short. `make demo DEMO=` grades all of the core suite.
DEMO ?= --codebench-pick=20

# The report is the result, and the `wrong` solutions are meant to fail: hence fail-under=0.
demo: $(VENV)/installed
	$(BIN)/pytest -q --tb=no -rN --codebench-fail-under=0 $(DEMO) \
		--codebench-model=reference --codebench-model=reports/blind.jsonl --codebench-model=wrong \
		--codebench-report=reports/demo.json --codebench-report=reports/demo.html

test: $(VENV)/installed-dev
	$(BIN)/pytest -q -n auto

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

audit: $(VENV)/installed
	$(BIN)/codebench audit tasks --min-hidden 90 --min-all 95 $(AUDIT)
	$(BIN)/codebench audit hard --mutants 10 --seed 1 --min-all 95 $(AUDIT)

$(VENV)/installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/installed-dev: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ $(VENV)/installed
