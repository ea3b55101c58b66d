PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
NEWEST := .venv/newest

.PHONY: install demo dev test test-bigquery test-kills test-newest lint bench lock

install: $(INSTALLED)

$(INSTALLED): requirements.lock pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.lock -e .
	$(BIN)/python -c "from pii_assets.project import dagster_home as d, folder as f; d.dagster_home(f.Project.at('.'))"
	$(BIN)/python -m compileall -q pii_assets
	touch $@

demo: install
	@PATH="$(CURDIR)/$(BIN):$$PATH" sh docs/demo.sh

dev: install
	$(BIN)/dagster dev

# More workers than two cores, since some tests mostly wait for Dagster's daemon.
test: install
	$(BIN)/pytest -n 3 --dist loadfile --no-loadscope-reorder

test-bigquery: install
	$(BIN)/pytest -n 2 --dist loadfile -m bigquery

test-kills: install
	PII_ASSETS_TEST_KILLS=100 $(BIN)/pytest tests/test_faults.py -k killed

# What a user gets today: the wheel, with the newest dependencies that it allows.
test-newest:
	$(PYTHON) -m venv --clear $(NEWEST)
	$(NEWEST)/bin/pip install --quiet . hatchling pytest
	$(NEWEST)/bin/pytest --noconftest tests/test_tutorial.py

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/sqlfluff lint dbt_project/models

bench: install
	$(BIN)/python -m benchmarks.pipeline $(BENCH)

lock: install
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header --no-annotate pyproject.toml -o requirements.lock
