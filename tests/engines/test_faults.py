"""Real processes that share a store, are killed, or run out of room."""

import os
import random
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

import hopline
from hopline import HoplineError
from hopline.graph.internals import runtime_of
from tests.support.crashes import TIDY, crash_states, files_in
from tests.support.graphs import edge, node, source, store, write
from tests.support.store_processes import needs_permissions, read_only, running

ROUNDS = int(os.environ.get("HOPLINE_KILL_ROUNDS", "6"))


def dependants(graph, entity="hub"):
    return {row["name"] for row in graph.call("impact", entity=entity, limit=1000).rows}


def notes(graph):
    return {record.id for record in runtime_of(graph).owned_tenant("test").facts.records("note")}


WRITER = """
me = sys.argv[2]
for turn in range(6):
    # Every other write declares the hub too, and so changes a node that is there.
    facts = [node(f"{me}{turn}"), edge(f"{me}{turn}", "hub"), *[node("hub")] * (turn % 2)]
    write(graph, source(facts, f"{me}{turn}"), put=[Record("note", f"{me}{turn}", {})])
"""
READER = """
import time
total = version = 0
while total < 12:
    noted = len(graph._runtime.owned_tenant("test").facts.records("note"))
    result = graph.call("impact", entity="hub")
    assert result.total >= max(total, noted) and result.total == result.graph_version - 1
    total = result.total
    time.sleep(0.01)
"""


def test_two_writers_and_two_readers_lose_nothing(tmp_path):
    with store(tmp_path, [node("hub")]) as graph, ExitStack() as stack:
        assert dependants(graph) == set()
        scripts = [(READER, ""), (READER, ""), (WRITER, "a"), (WRITER, "b")]
        processes = [stack.enter_context(running(script, tmp_path, name)) for script, name in scripts]
        assert [process.wait(180) for process in reversed(processes)] == [0] * 4
        assert dependants(graph) == notes(graph) == {f"{me}{turn}" for me in "ab" for turn in range(6)}


def test_processes_may_race_to_create_the_store(tmp_path):
    script = "write(graph, source([edge(sys.argv[2], 'hub')], sys.argv[2]))"
    with ExitStack() as stack:
        processes = [stack.enter_context(running(script, tmp_path / "new", name)) for name in "abc"]
        assert [process.wait(120) for process in processes] == [0] * 3
    assert dependants(hopline.connect(tmp_path / "new")) == set("abc")


ENDLESS_WRITER = """
for turn in range(int(sys.argv[2]), 10**6):
    note = [Record("note", str(turn), {})]
    if turn % 3 == 0:
        write(graph, source([edge(f"bulk{turn}-{n}", "bulk") for n in range(300)], "bulk"), put=note)
    elif turn % 3 == 1:
        write(graph, source([node(f"n{turn}"), edge(f"n{turn}", "hub")], f"small{turn}"), put=note)
    else:
        write(graph, put=note)
    print(turn, flush=True)
"""


def test_kill_9_leaves_each_write_whole_or_absent_and_loses_no_acknowledged_one(tmp_path):
    chance = random.Random(9)
    with store(tmp_path, [node("hub"), node("bulk")]) as graph:
        done = 0
        for _ in range(ROUNDS):
            with running(ENDLESS_WRITER, tmp_path, done) as process:
                acknowledged = [process.stdout.readline()]
                time.sleep(chance.random() * 0.5)
                process.kill()
                acknowledged += process.stdout.readlines()
            stored = notes(graph)
            done = len(stored)
            assert stored == set(map(str, range(done)))
            assert done - 1 - int(acknowledged[-1]) in (0, 1)
            assert dependants(graph) == {f"n{turn}" for turn in range(1, done, 3)}
            assert dependants(graph, "bulk") == {f"bulk{(done - 1) // 3 * 3}-{n}" for n in range(300)}
            on_record = sum(
                map(len, runtime_of(graph).owned_tenant("test").facts.contents().facts.edges.values())
            )
            assert on_record == 300 + len(dependants(graph))


def overwrite_the_middle(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 3 : len(data) // 2] = b"\xff" * (len(data) // 2 - len(data) // 3)
    path.write_bytes(data)


@pytest.mark.parametrize("pattern", ["*.index", "*.delta"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.unlink(),
        lambda path: os.truncate(path, 0),
        lambda path: os.truncate(path, 90),
        overwrite_the_middle,
    ],
)
def test_a_damaged_index_is_rebuilt(tmp_path, pattern, damage):
    with store(tmp_path, edges=[edge("a", "hub"), edge("b", "a")]) as graph:
        assert dependants(graph) == {"a", "b"}
        [path] = tmp_path.rglob(pattern)
        damage(path)
        assert dependants(graph) == dependants(hopline.connect(tmp_path)) == {"a", "b"}


def test_a_damaged_database_is_a_clear_error_and_is_not_overwritten(tmp_path):
    with store(tmp_path, edges=[edge("a", "hub")]) as graph:
        [path] = tmp_path.rglob("store.sqlite")
        path.write_bytes(b"not a database" * 1000)
        with pytest.raises(HoplineError, match=r"store\.sqlite"):
            write(graph, source([edge("b", "hub")] * 100, "more"))
        assert path.read_bytes().startswith(b"not a database")


CRAMPED_WRITER = """
import resource
from tests.support.crashes import files_in
from pathlib import Path
_, most = resource.getrlimit(resource.RLIMIT_FSIZE)
works = {
    "load": lambda: write(graph, source([edge(f"n{n}", "hub") for n in range(500)], "more")),
    "upsert": lambda: write(graph, source([edge("one", "hub")], "upserts"), extend=True),
    "note": lambda: write(graph, put=[Record("note", "long", {"text": "x" * 30_000})]),
}
for what, work in works.items():
    for room in range(100, 500_000, 6_000):
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, most))
        try:
            work()
            said = "done"
        except hopline.HoplineError as error:
            said = "refused" if sys.argv[1] in str(error) else error
        resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))
        facts = hopline.connect(sys.argv[1])._runtime.owned_tenant("test").facts
        stored = sum(map(len, facts.contents().facts.edges.values())) + len(facts.records("note"))
        files = files_in(Path(sys.argv[1], "tenant-default"))
        print(what, said, stored, graph.call("impact", entity="hub").total, *files)
        if said == "done":
            break
"""


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on file size")
def test_a_write_with_too_little_room_says_so_changes_nothing_and_leaves_no_file(tmp_path):
    """Each write is given more and more room, so it fails at each of its steps before it succeeds."""
    store(tmp_path, edges=[edge("a", "hub")]).close()
    with running(CRAMPED_WRITER, tmp_path) as process:
        attempts = process.communicate(timeout=120)[0].splitlines()
    outcomes = [
        *("load refused 1 1", "load done 501 501"),
        *("upsert refused 501 501", "upsert done 502 502"),
        *("note refused 502 502", "note done 503 502"),
    ]
    assert list(dict.fromkeys(attempts)) == [" ".join([each, *TIDY]) for each in outcomes]


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on file size")
def test_a_cypher_copy_with_no_room_is_an_error_that_the_process_outlives(tmp_path):
    store(tmp_path, edges=[edge("a", "hub")]).close()
    script = """
import resource
_, most = resource.getrlimit(resource.RLIMIT_FSIZE)
for room in (20_000, most):
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, most))
    try:
        with hopline.connect(sys.argv[1], config={"limits": {"seconds": 60}}) as graph:
            print(graph.call("cypher", query="MATCH (n) RETURN count(n) AS n").rows)
    except hopline.HoplineError as error:
        print(error)
"""
    with running(script, tmp_path) as process:
        complaint, rows = process.communicate(timeout=120)[0].splitlines()
    assert "The copy of the graph that Cypher runs on" in complaint
    assert rows == "[{'n': 2}]"


@pytest.mark.parametrize("what", ["the first load", "a small change", "a large change"])
def test_after_a_kill_at_any_step_a_write_is_whole_or_absent_and_the_next_one_tidies_up(tmp_path, what):
    folder = tmp_path / "store"
    before = set() if what == "the first load" else {f"old{n}" for n in range(20)}
    arriving = {f"new{n}" for n in range(1 if what == "a small change" else 300)}
    with hopline.connect(folder) as graph:
        if before:
            write(graph, source([edge(name, "hub") for name in before]))
        more = source([edge(name, "hub") for name in arriving], "more")
        states = crash_states(folder, lambda: write(graph, more), tmp_path / "crashes")

    found = []
    for state in states:
        with hopline.connect(state) as graph:
            write(graph, source([edge("last", "hub")], "last"))
            found.append(dependants(graph) - {"last"})
        assert files_in(state / "tenant-default") == TIDY
    assert found == [before] * found.count(before) + [before | arriving] * found.count(before | arriving)
    assert found[0] != found[-1]


def count_by_cypher(graph):
    return graph.call("cypher", query="MATCH ()-[e]->() RETURN count(e) AS n").rows[0]["n"]


def test_a_store_file_that_is_put_back_or_deleted_never_gives_a_stale_answer(tmp_path):
    path = tmp_path / "tenant-default" / "store.sqlite"
    with store(tmp_path, edges=[edge("a", "hub")], config={"limits": {"seconds": 60}}) as graph:
        backup = path.read_bytes()
        write(graph, source([edge("b", "hub"), edge("c", "hub")], "more"))
        time.sleep(0.06)  # From now on a reader trusts the file's times.
        assert (dependants(graph.as_of(2)), dependants(graph), count_by_cypher(graph)) == (
            {*"abc"},
            {*"abc"},
            3,
        )

        path.write_bytes(backup)
        assert dependants(graph) == {"a"}
        # Another version 2, of which the copies of the first must not be taken for copies.
        write(hopline.connect(tmp_path), source([edge("d", "hub")], "more"))
        assert (dependants(graph.as_of(2)), dependants(graph), count_by_cypher(graph)) == (
            {*"ad"},
            {*"ad"},
            2,
        )

        path.unlink()
        for reader in (graph, hopline.connect(tmp_path)):
            with pytest.raises(HoplineError, match="Nothing has been loaded"):
                dependants(reader)
        write(graph, source([edge("e", "hub")]))
        assert (dependants(graph), count_by_cypher(graph)) == ({"e"}, 1)


def test_small_writes_go_on_during_a_slow_query(tmp_path):
    edges = [edge(f"n{n}", "hub") for n in range(400)]
    endless = "MATCH (a), (b), (c), (d) WHERE size(a.name + b.name + c.name + d.name) = 99 RETURN count(*)"
    with store(tmp_path, edges=edges, config={"limits": {"seconds": 100}}) as graph:
        count_by_cypher(graph)
        script = f"""
graph = hopline.connect(sys.argv[1], config={{"limits": {{"seconds": 100}}}})
graph.call("cypher", query="RETURN 1")
print("asking", flush=True)
graph.call("cypher", query={endless!r})
"""
        with running(script, tmp_path) as process:
            process.stdout.readline()
            time.sleep(0.3)
            assert graph.call("remember", entity="hub", text="Slow").outcome == "answered"
            write(graph, source([edge("more", "hub")], "upserts"), extend=True)
            assert process.poll() is None


def test_a_note_is_stored_and_the_graph_read_while_a_load_is_under_way(tmp_path):
    def meanwhile(step):
        other = hopline.connect(tmp_path)
        result = pool.submit(other.call, "remember", entity="hub", text=step).result(60)
        seen.append((result.outcome, dependants(other)))

    seen = []
    with store(tmp_path, edges=[edge("a", "hub")]) as graph, ThreadPoolExecutor(1) as pool:
        write(graph, source([edge("b", "hub")], "more"), progress=meanwhile)
        assert seen == [("answered", {"a"})] * 3
        assert (graph.call("recall", entity="hub").total, dependants(graph)) == (3, {"a", "b"})


@needs_permissions
@pytest.mark.parametrize("has_index", [True, False])
def test_a_read_only_store_is_read_and_refuses_writes_clearly(tmp_path, has_index):
    store(tmp_path, edges=[edge("a", "hub")]).close()
    if not has_index:
        shutil.rmtree(tmp_path / "tenant-default" / "index")
    script = """
print(graph.call("impact", entity="hub").total)
try:
    write(graph, source([edge("b", "hub")], "more"))
except hopline.HoplineError as error:
    print(error)
"""
    with read_only(tmp_path) as powerless, running(script, tmp_path, prefix=powerless) as process:
        total, complaint = process.communicate(timeout=120)[0].splitlines()
    assert total == "1"
    assert "Permission denied" in complaint
