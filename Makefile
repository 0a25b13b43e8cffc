PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test test-image lint kafka bench

demo: $(VENV)/.has-demo
	$(BIN)/stream-sentiment demo $(ARGS)

test: $(VENV)/.has-test
	$(BIN)/pytest $(ARGS)

test-image: $(VENV)/.has-test
	$(BIN)/pytest tests/deploy/check_image.py $(ARGS)

lint: $(VENV)/.has-test $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict stream_sentiment

kafka: $(VENV)/.has-test
	$(BIN)/python -m tests.cluster

bench: $(VENV)/.has-bench
	$(BIN)/python -m benchmarks.worker "$(DATA)" $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# One marker for each extra, so that the demo does not wait for the test tools.
.PRECIOUS: $(VENV)/.has-%
$(VENV)/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
