PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: demo test test-all lint bench soak screenshots

demo: $(VENV)/run
	$(BIN)/fleet demo

test: $(VENV)/test
	$(BIN)/pytest -q -n auto -m "not browser and not services"

# Needs what .ci/run installs.
test-all: $(VENV)/dev
	$(BIN)/python -m tests.support.services $(BIN)/pytest -q -n 2 -m "not browser and not services"
	$(BIN)/pytest -q -m browser
	$(BIN)/pytest -q -n 2 -m "services and not browser"

lint: $(VENV)/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	folder=$$(mktemp -d); FLEET_DATA_DIR=$$folder $(BIN)/mypy; status=$$?; rm -r $$folder; exit $$status

bench: $(VENV)/dev
	$(BIN)/python -m benchmarks $(ARGS)

soak: $(VENV)/dev
	$(BIN)/python -m benchmarks.soak $(ARGS)

screenshots: $(VENV)/dev
	$(BIN)/python -m tests.browser.screenshots

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/run: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e .
	touch $@

$(VENV)/test $(VENV)/dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e ".[$(@F)]"
	touch $@
