PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: demo test lint pin

demo: $(READY)
	$(BIN)/marketloom demo --out marketloom-demo --overwrite

test: $(READY)
	$(BIN)/pytest -q -n 2 --dist loadfile

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c constraints.txt -e ".[dev]"
	touch $@

# Pin what the environment now holds.
pin:
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu//' > constraints.txt
