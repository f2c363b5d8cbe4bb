PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.installed

.PHONY: serve test test-deploy test-consumers audit bench data base-image

# Options go in ARGS, as in: make serve ARGS="--port 9000"
serve: $(READY)
	@$(BIN)/python serve_local.py $(ARGS)

test: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m pytest -q -n 3 --dist loadfile $(ARGS)

test-deploy: $(READY) base-image
	$(BIN)/python -m pytest -q -m deploy tests/deploy $(ARGS)

audit: $(READY)
	$(BIN)/qgdiscovery audit $(ARGS)

bench: $(READY)
	$(BIN)/python -m benchmarks $(ARGS)

data: $(READY)
	$(BIN)/qgdiscovery build-data $(ARGS)

base-image:
	scripts/local_base.sh

$(READY): pyproject.toml requirements.txt requirements-dev.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install -q -r requirements-dev.txt
	@touch $@
