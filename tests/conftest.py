import os
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import time_machine
from hypothesis import HealthCheck, settings

pytest_plugins = ["tests.support.servers"]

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
    """Tests that need a server or a browser are grouped, so that only one worker starts it."""
    if item.get_closest_marker("xdist_group") or item.path.parent.name == "conformance":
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
