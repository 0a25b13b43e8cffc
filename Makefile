PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint kafka

demo: $(VENV)/.has-demo
	$(BIN)/stream-sentiment demo $(ARGS)

test: $(VENV)/.has-test
	$(BIN)/pytest $(ARGS)

lint: $(VENV)/.has-test $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict stream_sentiment

kafka: $(VENV)/.has-test
	$(BIN)/python -m tests.cluster

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# One marker for each extra, so that the demo does not wait for the test tools.
.PRECIOUS: $(VENV)/.has-%
$(VENV)/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
