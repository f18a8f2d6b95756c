"""The Ladybug copies on which Cypher runs: built on demand, kept within bounds, and never trusted."""

import time

import hopline
from hopline import Principal
from hopline.engines.ladybug import copies
from tests.support.graphs import edge, node, store

COUNT = "MATCH (n) RETURN count(n) AS n"
PATIENT = {"limits": {"seconds": 60}}


def kept(folder):
    return sorted(folder.rglob("copy.lbug"))


def test_a_build_that_outlasts_the_deadline_goes_on_after_its_caller_has_gone(tmp_path):
    nodes = [node(f"Kind{number}:a") for number in range(30)]
    with store(tmp_path, nodes, config={"limits": {"seconds": 0.05}}) as hurried:
        # On a busy machine the deadline may pass before the build is asked for.
        results = (hurried.call("cypher", query=COUNT) for _ in range(50))
        late = next(result for result in results if "still being built" in result.message)
    assert (late.reason, late.hint) == ("timeout", "Try again.")

    given_up = time.monotonic() + 60
    while not list(tmp_path.rglob("naming.json")) and time.monotonic() < given_up:
        time.sleep(0.05)
    [copy] = kept(tmp_path)
    built = copy.stat().st_mtime_ns
    with hopline.connect(tmp_path, config=PATIENT) as graph:
        assert graph.call("cypher", query=COUNT).rows == [{"n": 30}]
    assert copy.stat().st_mtime_ns == built


def test_each_policy_has_its_own_copy_and_only_so_many_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(copies, "MOST_COPIES", 2)
    with store(tmp_path, [node(f"s{tier}", tier=tier) for tier in (1, 2, 3)], config=PATIENT) as graph:
        for tier in (1, 2, 3, 1):
            who = Principal(name="pat", tools=["cypher"], nodes=[{"where": {"tier": {"le": tier}}}])
            assert graph.call("cypher", query=COUNT, principal=who).rows == [{"n": tier}]
    assert len(kept(tmp_path)) == 2


def test_a_damaged_copy_is_built_again(tmp_path):
    with store(tmp_path, edges=[edge("a", "b")], config=PATIENT) as graph:
        graph.call("cypher", query=COUNT)
        [copy] = kept(tmp_path)
        copy.write_bytes(b"not a database")
        assert graph.call("cypher", query=COUNT).rows == [{"n": 2}]
