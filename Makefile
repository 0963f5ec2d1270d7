PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
PORT ?= 8000
SEED ?= 1
SECONDS ?= 120

.PHONY: demo test soak check bench browser pins wheel

demo: $(VENV)/installed
	@$(BIN)/python manage.py up --demo --port $(PORT)

test: browser
	$(BIN)/pytest -n auto --maxprocesses 4 $(ARGS)

# The checkers read the settings, which would otherwise create a real home.
check: export CLAIMBOOK_HOME = $(VENV)/home
check: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

soak: $(VENV)/installed
	$(BIN)/python -m tests.soak --seed $(SEED) --seconds $(SECONDS)

# The peers need Debian's mariadb-server, libmariadb-dev and pkg-config.
bench: $(VENV)/installed
	$(BIN)/uv pip install --quiet --python $(BIN)/python --group bench
	$(BIN)/python -m compileall -q -x '/\.' .
	$(BIN)/python -m benchmarks.imports
	export CLAIMBOOK_HOME=$$(mktemp -d) && trap 'rm -rf "$$CLAIMBOOK_HOME"' EXIT \
		&& $(BIN)/python -m benchmarks.dataset 1000000 && $(BIN)/python -m benchmarks.pages \
		&& $(BIN)/python -m benchmarks.erasure && $(BIN)/python -m benchmarks.answers

browser: $(VENV)/installed
	@command -v chromium || command -v chromium-browser || command -v google-chrome \
		|| { $(BIN)/playwright install --only-shell chromium \
			&& { [ "$$(id -u)" != 0 ] || $(BIN)/playwright install-deps chromium; }; } \
		|| { [ "$$(id -u)" = 0 ] && apt-get update -q && DEBIAN_FRONTEND=noninteractive apt-get install -qy chromium; } \
		|| { echo "The tests need Chromium, and it could not be downloaded. Install it on PATH." >&2; exit 1; }

pins: $(VENV)/installed
	$(BIN)/uv pip compile pyproject.toml --group dev --universal --python-version 3.11 --quiet \
		--custom-compile-command "make pins" --output-file requirements.txt $(ARGS)

wheel: $(VENV)/installed
	$(BIN)/pip wheel --quiet --no-deps --wheel-dir dist .

$(VENV)/installed: requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Claimbook needs Python 3.11 or newer.")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check --requirement requirements.txt
	@touch $@
