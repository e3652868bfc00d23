PYTHON ?= python3
BIN := .venv/bin

.PHONY: install train play test

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --constraint constraints.txt --editable ".[dev]"
	touch $@

train: install
	$(BIN)/python -m agents.train --config configs/quickstart.yaml

play: install
	$(BIN)/python -m agents.play

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal
