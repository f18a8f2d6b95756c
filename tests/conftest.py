import os
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import time_machine
from hypothesis import HealthCheck, is_hypothesis_test, settings

pytest_plugins = ["tests.support.servers"]

# These start processes, or work through whole suites and random histories.
_SLOW = (
    "agent/test_ask_command.py",
    "agent/test_examples.py",
    "compatibility/",
    "conformance/",
    "engines/ladybug/",
    "engines/test_faults.py",
    "engines/test_migration.py",
    "engines/test_store.py::test_any_history",
    "engines/test_versions.py",
    "evaluation/test_bad_agents.py",
    "evaluation/test_bundled.py",
    "interfaces/http/test_commands.py",
    "interfaces/http/test_openapi.py",
    "interfaces/mcp/",
    "interfaces/test_terminal.py",
    "knowledge/test_processes.py",
    "knowledge/test_review_pages.py",
    "manual/test_reference.py::test_the_example",
    "packs/test_everywhere.py",
    "packs/test_questions.py",
    "questions/test_cases.py",
    "risk/test_risk_command.py",
    "test_docs.py::test_examples",
    "test_platforms.py",
    "tools/cypher/test_mutations.py",
    "tools/cypher/test_sorting.py",
    "tools/test_authorization",
    "traversal/test_memory_budget.py",
)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--rewrite-docs", action="store_true", help="Put the real output into the manual.")


def pytest_configure(config):
    """Keeps tests out of the user's state folder, and away from their graph, model and keys.

    A fixture would come too late for the modules that open a demo as they are collected.
    """
    state, patch = TemporaryDirectory(prefix="hopline-tests-"), pytest.MonkeyPatch()
    config.add_cleanup(state.cleanup)
    config.add_cleanup(patch.undo)
    patch.setenv("XDG_STATE_HOME", state.name)
    for name in list(os.environ):
        if name in ("HOPLINE_GRAPH", "HOPLINE_MODEL") or name.startswith(
            ("ANTHROPIC_", "OPENAI_", "OLLAMA_BASE")
        ):
            patch.delenv(name)


def pytest_itemcollected(item):
    """Marks what `make test-quick` leaves out. Tests that need a server or a browser are those in a group."""
    is_listed = item.nodeid.removeprefix("tests/").startswith(_SLOW)
    if is_listed or item.get_closest_marker("xdist_group") or is_hypothesis_test(getattr(item, "obj", None)):
        item.add_marker("slow")


@pytest.fixture(scope="session")
def corpus():
    """The folder of public files (`data/` and `cases/`), which is no part of this repository."""
    if not (folder := os.environ.get("HOPLINE_CORPUS")):
        pytest.skip("HOPLINE_CORPUS is not set")
    return Path(folder)


@pytest.fixture
def clock():
    """Stops the time of day in this process. `clock.shift(timedelta)` and `clock.move_to(moment)` move it."""
    with time_machine.travel(datetime.now(UTC), tick=False) as traveller:
        yield traveller
