PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
NEO4J ?= 5.26.30 2026.08.1

# The tools are installed uncompiled, since the tests import a small part of them. Python must then keep what it compiles.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-quick test-neo4j lint docs bench

demo: $(VENV)/.product
	$(BIN)/hopline ask "What breaks if kafka goes down?" -g demo:ops

test: $(VENV)/.tools
	$(BIN)/pytest -n 2 $(ARGS)

test-quick: $(VENV)/.tools
	$(BIN)/pytest -n 2 -m "not slow" $(ARGS)

# Needs Maven, and Java 21 or later for the 2026 release. Neo4j takes ArcadeDB's place.
test-neo4j: $(VENV)/.tools $(NEO4J:%=.neo4j/%)
	for release in $(NEO4J); do \
		HOPLINE_TEST_NEO4J_JARS=.neo4j/$$release $(BIN)/pytest -k bolt $(ARGS) || exit; \
	done

lint: $(VENV)/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Writes docs/reference from the code, and puts the examples' real output into the pages.
docs: $(VENV)/.tools
	$(BIN)/python -m tests.manual.reference
	$(BIN)/pytest -n 2 tests/test_docs.py --rewrite-docs

bench: $(VENV)/.tools
	$(BIN)/python -m benchmarks $(ARGS)

.neo4j/%:
	mvn --batch-mode --quiet --file tests/support/neo4j.pom.xml -Dneo4j.version=$* \
		org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies -DoutputDirectory="$(CURDIR)/$@.part"
	mv $@.part $@

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.product: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

$(VENV)/.tools: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --no-compile --editable '.[dev]'
	touch $@ $(VENV)/.product
