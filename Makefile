PYTHON ?= python3
BIN := .venv/bin
BIOME := npx --yes @biomejs/biome@2.6.12

.PHONY: install train play test lint pytest

install: .venv/ready-to-run

# Python compiles what it imports, which is a small part of what pip would compile. It has to keep the results.
unexport PYTHONDONTWRITEBYTECODE

.venv/ready-to-%: pyproject.toml constraints.txt
	@test -x $(BIN)/python || $(PYTHON) -m venv .venv
	@$(BIN)/python scripts/install.py --no-compile --constraint constraints.txt --editable ".$(EXTRAS)"
	@touch $@

.venv/ready-to-test: EXTRAS = [dev]

train: install
	$(BIN)/python -m agents.train --config configs/quickstart.yaml

play: install
	$(BIN)/python -m agents.play

test: .venv/ready-to-test
	@$(MAKE) --no-print-directory --jobs 2 --keep-going lint pytest

lint: .venv/ready-to-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy
	@if command -v npx >/dev/null; then $(BIOME) ci --error-on-warnings; else echo "Biome is skipped: it needs npx."; fi

pytest: .venv/ready-to-test
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal
