PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)
PINS := .ci/pins.txt
COMPILED := $(shell find engine -name '*.pyx' -o -name '*.pxd' -o -name '*.pxi' -o -name '*.h')

.PHONY: demo test lint bench install pins clean

demo: install
	$(BIN)/linestamp demo

test: install .venv/with-test
	$(BIN)/pytest -n auto $(ARGS)

lint: install .venv/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/cython-lint engine
	$(BIN)/mypy
	$(BIN)/lint-imports

# drain3 pins old dependencies, which it does not need.
bench: install .venv/with-test .venv/with-bench
	$(BIN)/pip install -q -c $(PINS) --no-deps drain3
	$(BIN)/python -m benchmarks $(ARGS)

install: .venv/compiled

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml $(PINS) | $(BIN)/pip
	@echo "Installing into .venv and compiling; this takes a few minutes the first time."
	$(BIN)/pip install -q -c $(PINS) -U pip setuptools cython
	PYTHONWARNINGS=ignore $(BIN)/pip install -q -c $(PINS) --no-build-isolation -e .
	@$(BIN)/python -m compileall -q engine symbols
	@touch $@ .venv/compiled

.venv/compiled: .venv/installed $(COMPILED)
	@if [ -n "$$(find $(COMPILED) -newer $@)" ]; then \
		$(BIN)/python -W ignore -c 'import setuptools; setuptools.setup()' -q build_ext --inplace; fi
	@touch $@

.venv/with-%: .venv/installed
	$(BIN)/pip install -q -c $(PINS) $$($(BIN)/python -c 'import tomllib; \
		print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["optional-dependencies"]["$*"])')
	@touch $@

pins: .venv/with-test .venv/with-lint .venv/with-bench
	$(BIN)/pip list --format=freeze --exclude-editable --exclude pip > $(PINS)

clean:
	rm -rf .venv build
	find engine -name '*.so' -delete
