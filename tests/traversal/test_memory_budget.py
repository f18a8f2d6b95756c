from contextlib import ExitStack

import pytest

from hopline.core import memory_budget
from hopline.core.limits import Deadline
from hopline.core.memory_budget import MemoryBudget
from tests.support.graphs import edge, in_memory

EDGES = [edge(f"s{one}", f"s{other}") for one in range(40) for other in range(40) if one != other]
LONG_PLAN = {"start": "s0", "steps": [{"relation": "DEPENDS_ON", "direction": "out", "max_hops": 16}] * 8}


def test_a_plan_stops_at_its_bound_and_says_so(monkeypatch):
    graph = in_memory(edges=EDGES, config={"limits": {"nodes": 100}})
    assert graph.call("follow", **LONG_PLAN).total_exact
    monkeypatch.setattr(memory_budget, "LEAST_BYTES", 100_000)
    cut = graph.call("follow", **LONG_PLAN)
    assert (cut.reason, cut.total_exact, "MB of edges" in cut.hint) == ("node_limit", False, True)


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [("follow", LONG_PLAN), ("impact", {"entity": "s0"}), ("rank", {"method": "pagerank"})],
)
def test_large_calls_take_turns_and_small_ones_do_not_wait(monkeypatch, tool, arguments):
    monkeypatch.setattr(memory_budget, "SMALL_CALL_BYTES", 5_000)
    edges = [*EDGES, edge("t", "s1"), edge("a", "b")]
    graph, hurried = (in_memory(edges=edges, config={"limits": {"seconds": each}}) for each in (60, 0.5))
    assert graph.call(tool, **arguments).total_exact  # So that no import takes the hurried call's time.
    with ExitStack() as others:
        for _ in range(2):
            others.enter_context(MemoryBudget(Deadline(5), 1)).hold(10_000)
        assert graph.call("impact", entity="b").total == 1
        assert hurried.call(tool, **arguments).reason == "timeout"
