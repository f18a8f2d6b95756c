import os
from datetime import UTC, datetime
from pathlib import Path

import pytest
import time_machine
from hypothesis import HealthCheck, settings

pytest_plugins = ["tests.support.servers"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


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


@pytest.fixture(scope="session", autouse=True)
def _own_environment(tmp_path_factory):
    """Keeps tests out of the user's state folder, and away from their graph, model and keys."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        for name in list(os.environ):
            if name in ("HOPLINE_GRAPH", "HOPLINE_MODEL") or name.startswith(
                ("ANTHROPIC_", "OPENAI_", "OLLAMA_BASE")
            ):
                patch.delenv(name)
        yield
