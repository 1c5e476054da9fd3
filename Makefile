PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

.PHONY: run serve test test-all test-ci test-interop lint lowest soak bench bench-workbench alternatives docs

run: .venv/installed
	$(BIN)/gridhall solve instances/campus-100k/study.toml --out out/campus-100k

serve: .venv/installed
	$(BIN)/gridhall serve instances/campus-100k/study.toml

test: .venv/installed
	$(PYTEST) -m "not slow"

test-all: test
	$(PYTEST) -m slow

# To stay under fifteen minutes, CI leaves out the slow cases of these files.
LONGEST := tests/test_examples.py tests/benchmarks tests/search/test_methods_agree.py tests/soak/test_rivals.py \
	tests/search/test_split.py tests/search/test_two_stage.py tests/geometry/site/test_odd_parcels.py \
	tests/runner/test_scenario_plans.py tests/sweeps/test_batch.py tests/sweeps/test_workers.py tests/search/test_clusters.py \
	tests/analysis/test_compare.py tests/test_docs.py

test-ci: test
	$(PYTEST) -m slow $(addprefix --ignore=,$(LONGEST))

test-interop: .venv/installed
	$(PYTEST) -m interop

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The main job on the oldest version of each dependency that pyproject.toml allows.
lowest:
	$(PYTHON) -m venv --clear .venv-lowest
	.venv-lowest/bin/python -m pip install --quiet --disable-pip-version-check uv
	.venv-lowest/bin/uv pip install --python .venv-lowest --resolution lowest-direct --editable .
	.venv-lowest/bin/gridhall solve instances/campus-100k/study.toml --out out/lowest

docs: .venv/installed
	$(BIN)/python docs/generate.py

soak: .venv/installed
	$(BIN)/python -m tests.soak $(ARGS)

bench: .venv/installed
	$(BIN)/python -m tests.benchmarks.speed $(ARGS)

bench-workbench: .venv/installed
	$(BIN)/python -m tests.benchmarks.workbench

alternatives: .venv/installed
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[bench]'
	$(BIN)/python -m tests.benchmarks.alternatives $(ARGS)

.venv/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit("Gridhall needs Python 3.11 or later. Try: make PYTHON=python3.12" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@
