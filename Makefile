PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed
GPU_READY := .venv/.installed-gpu

.PHONY: demo test test-gpu lint pin

demo: $(READY)
	$(BIN)/marketloom demo --out marketloom-demo --overwrite

test: $(READY)
	$(BIN)/pytest -q -n 2 --dist loadfile --ignore tests/gpu

# On a GPU where there is one, and otherwise under Triton's interpreter.
test-gpu: $(GPU_READY)
	$(BIN)/pytest -q -n 2 tests/gpu

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c constraints.txt -e ".[dev]"
	touch $@

$(GPU_READY): $(READY)
	$(BIN)/pip install -q -c constraints.txt -e ".[gpu]"
	touch $@

# Pin what the environment now holds.
pin: $(GPU_READY)
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu//' > constraints.txt
