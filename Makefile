# The targets set up .venv at their first run.
PYTHON ?= python3
BIN := .venv/bin
# Without cached bytecode, each of the many processes would compile its modules anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test quick check models

# The main job on the example, or on a folder of yours: make run DIR=~/notes
run: .venv/installed
	@$(BIN)/python examples/tour.py $${DIR:+"$$DIR"}

test: .venv/installed-dev
	$(MAKE) --no-print-directory -j2 check models
	$(BIN)/pytest -q -n 3 --dist loadfile

# The tests that need neither a daemon nor a model, and are the quickest of those.
quick: .venv/installed-dev
	$(BIN)/pytest -q -n 2 -m "not model" tests/text tests/passages tests/wiki/test_editor.py \
		tests/wiki/test_losses.py tests/wiki/compilers/builtin

# Fetched and exported once, so that no test spends its time on that.
models: .venv/installed-dev
	$(BIN)/python -m tests.models.opening

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python install/torch_build.py
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python install/torch_build.py
	$(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable '.[dev,ocr]'
	touch $@ .venv/installed
