PYTHON ?= python3
BIN := .venv/bin
SIZES ?= 1000 10000 100000

# Without cached bytecode, every pytest worker compiles the source and the tests again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: test test-slow demo lint bench manual reference promises

test: .venv/test.stamp
	$(BIN)/python -m pytest -q -n auto --dist worksteal -m "not slow"

test-slow: .venv/test.stamp
	$(BIN)/python -m pytest -q -n auto --dist worksteal -m slow

demo: .venv/run.stamp
	@$(BIN)/ecc-git demo

lint: .venv/test.stamp .venv/lint.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check ecc_git tests benchmarks
	$(BIN)/mypy --strict ecc_git
	$(BIN)/lint-imports

manual: .venv/test.stamp
	$(BIN)/python -m tests.docs.manual

reference: .venv/test.stamp
	$(BIN)/python -m tests.docs.reference

promises: .venv/test.stamp
	$(BIN)/python -m tests.promises.surface

bench: .venv/run.stamp
	$(BIN)/python -m benchmarks.detection
	$(BIN)/python -m benchmarks.relevance
	$(BIN)/python -m benchmarks.growth
	$(BIN)/python -m benchmarks.importing $(SIZES)
	$(BIN)/python -m benchmarks.evolve $(SIZES)
	$(BIN)/python -m benchmarks.sync $(SIZES)
	$(BIN)/python -m benchmarks.recall
	$(BIN)/python -m benchmarks.scale $(SIZES)
	$(BIN)/python -m benchmarks.insights $(SIZES)
	$(BIN)/python -m benchmarks.study
	$(BIN)/python -m benchmarks.dashboard $(SIZES)
	$(BIN)/python -m benchmarks.speed $(SIZES)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/run.stamp: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	@touch $@

.venv/%.stamp: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[$*]'
	@touch $@
