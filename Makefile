PYTHON ?= python3
BIN := .venv/bin

.PHONY: run install test lint bench soak pins

run: install
	@$(BIN)/munchable run

install: .venv/installed
	@scripts/install-programs tesseract
	@$(BIN)/munchable models

test: install .venv/installed-dev
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install .venv/installed-dev
	@for name in verdicts labels catalog lookup settlement applying audit referrals pages commands; do \
		echo "== $$name"; $(BIN)/python -m bench.$$name || failed=1; \
	done; exit $${failed:-0}

soak: .venv/installed-dev
	$(BIN)/python -m tests.simulation --seeds 200

.venv/installed: requirements.txt pyproject.toml
	@scripts/make-venv $(PYTHON)
	@echo "Installing Python packages..."
	@$(BIN)/python -m pip install -q $(PIP_OPTIONS) -r requirements.txt -e . \
		|| { echo "pip could not install the packages: check your connection, and run make again." >&2; exit 1; }
	@touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	@$(BIN)/python -m pip install -q $(PIP_OPTIONS) -r requirements-dev.txt
	@touch $@

# Needs uv. Existing pins are kept; add `UPGRADE=--upgrade` to move them.
PIN = uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate $(UPGRADE)
pins:
	$(PIN) pyproject.toml -o requirements.txt
	$(PIN) pyproject.toml --extra dev -c requirements.txt -o requirements-dev.txt
