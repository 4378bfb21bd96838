PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: install demo test lint requirements

install: $(INSTALLED)

$(INSTALLED): pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.txt --editable '.[dev]'
	touch $@

demo: install
	$(BIN)/itembank demo
	$(BIN)/itembank serve --port $(PORT)

# Tables are made straight from the models, which is quicker. The PostgreSQL run of .ci/run migrates.
test: lint
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --no-migrations --numprocesses auto --maxprocesses 4 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

# Pins the newest versions that pyproject.toml allows.
requirements:
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	{ echo '# The versions that the tests ran on. Made from pyproject.toml by `make requirements`.'; \
	  $(BIN)/pip freeze --exclude-editable; } > requirements.txt
