PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: demo test test-all lint bench soak screenshots

demo: .venv/run
	$(BIN)/fleet demo

test: .venv/test
	$(BIN)/pytest -q -n auto -m "not browser and not services"

# Needs Chromium, Postgres, Redis, Prometheus, Alertmanager and Docker's compose plugin.
test-all: .venv/dev
	$(BIN)/python -m tests.support.services $(BIN)/pytest -q -n 2 -m "not browser and not services"
	$(BIN)/pytest -q -m "browser or services"

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	folder=$$(mktemp -d); FLEET_DATA_DIR=$$folder $(BIN)/mypy; status=$$?; rm -r $$folder; exit $$status

bench: .venv/dev
	$(BIN)/python -m benchmarks $(ARGS)

soak: .venv/dev
	$(BIN)/python -m benchmarks.soak $(ARGS)

screenshots: .venv/dev
	$(BIN)/python -m tests.browser.screenshots

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/run: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e .
	touch $@

.venv/test .venv/dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e ".[$(@F)]"
	touch $@
