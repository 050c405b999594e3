PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
READY := .venv/.installed
COLAB_PIP := .venv-colab/bin/python -m pip install --quiet

.PHONY: install demo test test-slow test-all test-colab lint

install: $(READY)

$(READY): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement requirements.txt --editable .
	touch $@

demo: $(READY)
	$(BIN)/nmt demo

test: $(READY)
	$(BIN)/pytest -m "not slow"

test-slow: $(READY)
	$(BIN)/pytest -m slow

test-all: $(READY)
	$(BIN)/pytest

# Colab's versions, which are also the oldest supported. PYENV_VERSION outranks .python-version where pyenv is in use.
.venv-colab/.installed: requirements-colab.txt pyproject.toml
	PYENV_VERSION=3.13 python3.13 -m venv .venv-colab
	$(COLAB_PIP) --requirement requirements-colab.txt
	$(COLAB_PIP) --editable ".[serve,word2vec]"
	$(COLAB_PIP) --no-index --requirement requirements-colab.txt # fails if the package replaced one of them
	touch $@

test-colab: .venv-colab/.installed
	.venv-colab/bin/tensorboard --version
	.venv-colab/bin/pytest tests/test_word_vectors.py tests/test_notebooks.py -k "vectors or quickstart"

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
