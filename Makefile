# `make run` and `make test` install what is missing into .venv. PYTHON picks the interpreter.
PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
PIP_INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu
HAS_SLACK := from bot.config import load_settings; s = load_settings(); \
  print(bool(s.slack_bot_token or s.slack_app_token))

.PHONY: run test lint docs constraints install

# `chat` syncs by itself, and explains a bad setting in one line. A source that fails to sync is
# no reason to keep the bot from starting.
run: $(INSTALLED)
	@if [ "$$($(BIN)/python -c '$(HAS_SLACK)' 2>/dev/null)" = True ]; \
	then $(BIN)/citewell sync; exec $(BIN)/citewell serve; \
	else exec $(BIN)/citewell chat; fi

test: lint
	$(BIN)/pytest

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy

# Rewrites the generated parts of docs/commands.md and docs/settings.md.
docs: $(INSTALLED)
	$(BIN)/python -m tests.references

# Pins what .venv holds now, so upgrade or add a package there first.
constraints:
	$(BIN)/python -m pip freeze --all --exclude pip --exclude citewell > .venv/frozen.txt
	{ echo '# The versions that Citewell is tested with. Written by `make constraints`.'; \
	  sed -n 's/+.*//; /^[A-Za-z0-9_.-]*==/p' .venv/frozen.txt; } > constraints.txt

install: $(INSTALLED)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
	  { echo 'Citewell needs Python 3.11 or newer. Name one: make run PYTHON=python3.12' >&2; exit 1; }
	@$(PYTHON) -m venv --clear .venv || { rm -rf .venv; exit 1; }

# On Linux the ordinary torch wheel brings gigabytes of CUDA, so torch comes from PyTorch's CPU
# index, unless pip already has it at hand: installed, or in a folder that find-links names.
$(INSTALLED): pyproject.toml constraints.txt | $(BIN)/python
	@echo 'Installing into .venv. The first time takes a few minutes.' >&2
	@if [ "$$(uname)" = Linux ]; then \
	  if $(PIP_INSTALL) --no-deps --no-index --dry-run torch >/dev/null 2>&1; \
	  then $(PIP_INSTALL) --no-deps --no-index torch; \
	  else $(PIP_INSTALL) --no-deps --index-url $(TORCH_INDEX) torch; fi; \
	fi
	@$(PIP_INSTALL) --editable '.[dev]'
	@touch $@
