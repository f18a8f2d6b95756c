"""Real processes that share a store, are killed, or run out of room."""

import os
import random
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

import hopline
from hopline import HoplineError
from tests.support.graphs import edge, node, source, store, write

ROUNDS = int(os.environ.get("HOPLINE_KILL_ROUNDS", "6"))
PREAMBLE = """
import sys, hopline
from hopline.core.records import Record
from tests.support.graphs import edge, node, source, write
graph = hopline.connect(sys.argv[1])
"""


@contextmanager
def running(script, *arguments, prefix=()):
    command = [*prefix, sys.executable, "-c", PREAMBLE + script, *map(str, arguments)]
    root = Path(__file__).parents[2]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=root) as process:
        try:
            yield process
        finally:
            process.kill()


def dependants(graph, entity="hub"):
    return {row["name"] for row in graph.call("impact", entity=entity, limit=1000).rows}


def notes(graph):
    return {record.id for record in graph.owned_tenant("test").facts.records("note")}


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
    noted = len(graph.owned_tenant("test").facts.records("note"))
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
            on_record = sum(map(len, graph.owned_tenant("test").facts.contents().facts.edges.values()))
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


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on file size")
@pytest.mark.parametrize("room", [100, 20_000, 48_000])
def test_a_load_with_no_room_says_so_and_changes_nothing(tmp_path, room):
    store(tmp_path, edges=[edge("a", "hub")]).close()
    script = f"""
import resource
resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))
try:
    write(graph, source([edge(f"n{{n}}", "hub") for n in range(500)], "more"))
except hopline.HoplineError as error:
    print(error)
"""
    with running(script, tmp_path) as process:
        assert str(tmp_path) in process.communicate(timeout=120)[0]
    with hopline.connect(tmp_path) as graph:
        assert dependants(graph) == {"a"}
        write(graph, source([edge("b", "hub")], "more"))
        assert dependants(graph) == {"a", "b"}


@pytest.mark.skipif(not shutil.which("setpriv"), reason="needs setpriv, so that permissions bind root too")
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
    subprocess.run(["chmod", "-R", "a-w", tmp_path], check=True)
    try:
        powerless = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
        with running(script, tmp_path, prefix=powerless) as process:
            total, complaint = process.communicate(timeout=120)[0].splitlines()
    finally:
        subprocess.run(["chmod", "-R", "u+w", tmp_path], check=True)
    assert total == "1"
    assert "Permission denied" in complaint
