import pytest

from hopline.engines.embedded.index.delta import Delta


@pytest.fixture
def deltas_always(monkeypatch):
    """A graph of a test's size would otherwise get a new index at almost every write."""
    monkeypatch.setattr(Delta, "can_take", lambda delta, rows, built: built.nodes.size)
