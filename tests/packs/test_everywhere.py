"""The ops tools and the algorithms give one answer, whatever the engine and whatever lies hidden."""

import pytest

from tests.support.estates import NOW, Estate
from tests.support.graphs import in_memory, store
from tests.support.servers import timeless


def calls(services):
    first, second, third = services[:3]
    for service in services[:4]:
        yield "blast_radius", {"entity": service}
        yield "who_to_wake", {"entity": service, "at": NOW}
        yield "recent_changes", {"entity": service, "at": NOW}
        yield "single_points_of_failure", {"entity": service}
    yield from ((tool, {"at": NOW}) for tool in ("who_to_wake", "recent_changes"))
    yield from ((tool, {}) for tool in ("load_bearing", "single_points_of_failure"))
    yield "common_cause", {"entities": [first, second, third], "at": NOW}
    yield "path_between", {"source": first, "target": third}
    yield from (("rank", {"method": each}) for each in ("pagerank", "betweenness", "harmonic", "degree"))
    yield from (("clusters", {"method": each}) for each in ("communities", "weak", "strong"))
    yield "capacity", {"source": first, "target": second, "direction": "both", "weight": "weight"}
    yield "backbone", {"weight": "weight"}


def test_every_engine_gives_the_same(engine_url):
    estate = Estate(2)
    with store(engine_url, *estate.facts, pack="ops") as graph:
        for tool, arguments in calls(estate.services):
            expected = estate.graph.call(tool, **arguments)
            assert expected.outcome != "refused"
            assert timeless(graph.call(tool, **arguments)) == timeless(expected), (tool, arguments)


@pytest.mark.parametrize("seed", range(3))
def test_a_principal_gets_what_the_owner_gets_on_a_pruned_copy(seed):
    estate, hidden = Estate(seed), ["s5", "s9", "t1", "p2", "c3", "c8"]
    nodes, edges = estate.facts
    policy = {"nodes": [{"where": {"name": {"not_in": hidden}}}], "edges": [{}]}
    whole = in_memory(nodes, edges, pack="ops", config={"principals": {"guest": policy}})
    pruned = in_memory(
        [each for each in nodes if each.key not in hidden],
        [each for each in edges if each.source.key not in hidden and each.target.key not in hidden],
        pack="ops",
    )
    differing = 0
    for tool, arguments in calls(estate.services):
        owners, seen = (timeless(whole.call(tool, principal=who, **arguments)) for who in (None, "guest"))
        assert seen == timeless(pruned.call(tool, **arguments)), (tool, arguments)
        differing += seen != owners
    assert differing >= 10
