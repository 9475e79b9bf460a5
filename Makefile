STACK ?= dgx-spark
PYTHON ?= python3
BIN := .venv/bin
SOURCE := components cli sandbox tools benchmarks __main__.py

.PHONY: install demo test test-upstream lint generate bench

install: .venv/.installed
	@$(BIN)/python -m gpu_platform_sandbox.toolchain

.venv/.installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.12 ...")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[ack,dev,sandbox]'
	@$(BIN)/python -m compileall -q components cli sandbox
	@touch $@

demo: install
	@$(BIN)/gpu-platform sandbox -s $(STACK) -- python tools/demo.py $(STACK)

test: .venv/.installed
	@$(BIN)/python -m gpu_platform_sandbox.toolchain --tests
	$(BIN)/pytest -m 'not upstream' $(ARGS)

# The end-to-end tests on the real charts, and the checks that need those charts.
test-upstream: .venv/.installed
	@test -d "$(GPU_PLATFORM_CHARTS)" || { echo "Set GPU_PLATFORM_CHARTS to a folder of the real charts: see docs/architecture.md" >&2; exit 2; }
	@$(BIN)/python -m gpu_platform_sandbox.toolchain --tests
	GPU_PLATFORM_CHARTS="$(abspath $(GPU_PLATFORM_CHARTS))" $(BIN)/pytest -m 'upstream or sandbox' $(ARGS)

lint: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy $(SOURCE)
	$(BIN)/mypy policy/__main__.py
	$(BIN)/lint-imports

# The reference pages, the schema, the README's pictures and the golden files.
generate: .venv/.installed
	$(BIN)/python -m tools.generate

bench: install
	@$(BIN)/python -m compileall -q components cli sandbox
	$(BIN)/python -m benchmarks $(ARGS)
