import pytest

from tests.support.evaluation import EDGES, NODES
from tests.support.graphs import in_memory


@pytest.fixture(scope="module")
def graph():
    with in_memory(NODES, EDGES) as opened:
        yield opened
