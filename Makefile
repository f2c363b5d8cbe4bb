PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.installed

.PHONY: serve test test-deploy test-consumers audit bench data sandbox

# Options go in ARGS, as in: make serve ARGS="--port 9000"
serve: $(READY) sandbox
	@$(BIN)/python serve_local.py $(ARGS)

test: $(READY) sandbox
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m pytest -q -n 3 --dist loadfile $(ARGS)

# The first test's time includes building the images, which alone can take five minutes.
test-deploy: $(READY) sandbox
	$(BIN)/python -m pytest -q -m deploy --timeout 1500 tests/deploy $(ARGS)

test-consumers:
	$(PYTHON) -m venv .venv-consumers
	.venv-consumers/bin/python -m pip install -q --no-deps -r requirements-consumers.txt
	.venv-consumers/bin/python -m pytest -q tests/consumers $(ARGS)

audit: $(READY)
	$(BIN)/qgdiscovery audit $(ARGS)

bench: $(READY) sandbox
	$(BIN)/python -m benchmarks $(ARGS)

data: $(READY)
	$(BIN)/qgdiscovery build-data $(ARGS)

# Where there is a Docker engine, build the sandbox image: on the official base if it can be had,
# else on a local one. If that fails, the server says which sandbox it uses instead.
sandbox: $(READY)
	@if docker version >/dev/null 2>&1; then \
	    { docker image inspect qgdiscovery-base:local || docker image inspect python:3.12-slim \
	        || docker pull python:3.12-slim; } >/dev/null 2>&1 || scripts/local_base.sh \
	    && $(BIN)/python -m qgdiscovery.workspace.image >/dev/null || true; \
	fi

$(READY): pyproject.toml requirements.txt requirements-dev.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install -q -r requirements-dev.txt
	@touch $@
