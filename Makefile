PYTHON ?= $(shell command -v python3.11 || command -v python3.12 || command -v python3.13 || command -v python3)
PORT ?= 8000
BIN := .venv/bin

.PHONY: demo test lint install

demo: install
	$(BIN)/socialrec demo --port $(PORT)

# The tests start many processes, and without bytecode each would compile the project again.
test: install
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n 2 $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run --settings tests.settings

install: .venv/installed

# uv is several times faster, but does not read pip's configuration, which a machine behind a mirror needs.
.venv/installed: pyproject.toml requirements.txt requirements-dev.txt
	@test -x $(BIN)/python || $(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 14) or sys.exit("socialrec needs Python 3.11, 3.12 or 3.13. Name one with PYTHON=...")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable ".[dev]" || $(BIN)/python -m pip install --editable ".[dev]"
	touch $@
