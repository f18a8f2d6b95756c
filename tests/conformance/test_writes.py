"""A write means the same on every engine. The oracle is the merge of the whole graph, in memory."""

import random
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from itertools import islice

import pytest

import hopline
from hopline.core.batches import Edge, End, Node
from hopline.core.columns import rows_of
from hopline.core.errors import FileError, HoplineError
from hopline.core.limits import Deadline
from hopline.core.policy import EVERYTHING
from hopline.core.records import CHANGE_KIND, Record, retraction
from hopline.core.values import encode
from hopline.engines.embedded.index.index import build_index
from hopline.engines.embedded.index.index_reader import Readers
from hopline.engines.protocol import Conflict, Contents, Write
from hopline.engines.servers import server_writer
from hopline.engines.writes import applied
from hopline.graph.internals import runtime_of
from tests.support.graphs import edge, node, source

KEYS = "abcdefgh"
LABELS = ("Service", "Team")


@pytest.fixture
def engine(engine_url):
    with hopline.connect(engine_url) as graph:
        yield runtime_of(graph).owned_tenant("write").facts


def rows(facts):
    tables = {**facts.nodes, **facts.edges}
    return Counter((str(kind), encode(row)) for kind, table in tables.items() for row in rows_of(table))


def random_write(chance, retracted):
    def end():
        return End(None if name in "yz" else chance.choice(LABELS), chance.choice(KEYS))

    def some(**values):
        return {name: value for name, value in values.items() if chance.random() < 0.4}

    name, roll = chance.choice("wxyz"), chance.random()
    if roll < 0.15:
        return Write(withdraw=[name])
    if roll < 0.25 and retracted:
        triple, first, second = chance.choice(retracted)
        return Write(restore=[retraction(End(triple.source, first), triple.type, End(triple.target, second))])
    names = (None, None, *KEYS[:3])
    nodes = [
        Node(chance.choice(LABELS), key, chance.choice(names), some(tier=chance.randint(1, 2), note=name))
        for key in chance.sample(KEYS, chance.randint(0, 3))
    ]
    edges = [
        Edge(end(), chance.choice(("CALLS", "OWNS")), end(), some(weight=chance.randint(1, 2)))
        for _ in range(chance.randint(0, 4))
    ]
    return Write([source([*nodes, *edges, *edges[:1]], name)], extend=roll > 0.85)


def check_random_writes(engine, seed, count):
    chance, expected = random.Random(seed), Contents()
    for step in range(count):
        known = [
            (t, row["__from"], row["__to"])
            for t, table in expected.facts.edges.items()
            for row in rows_of(table)
        ]
        write = random_write(chance, known)
        try:
            expected, _ = applied(expected, write)
        except FileError:
            with pytest.raises(FileError):
                engine.write(write)
            continue
        assert engine.write(write) == expected.version, (seed, step)
        found = engine.contents()
        assert rows(found.facts) == rows(expected.facts), (seed, step)
        logs = [{r.id: r.body for r in each.records if r.kind == CHANGE_KIND} for each in (found, expected)]
        assert logs[0] == logs[1], (seed, step)
        schema = Readers(build_index(expected)).under(EVERYTHING).schema()
        assert engine.read(EVERYTHING, Deadline(30), 100).schema() == schema, (seed, step)


def test_random_writes_leave_what_the_whole_merge_leaves(engine):
    check_random_writes(engine, seed=7, count=20)


def test_random_writes_in_batches_do_too(server_url, monkeypatch):
    monkeypatch.setattr(server_writer, "BATCH", 2)
    with hopline.connect(server_url) as graph:
        check_random_writes(runtime_of(graph).owned_tenant("write").facts, seed=13, count=12)


def test_a_read_before_any_load_is_an_error_and_creates_nothing(engine, engine_url):
    assert engine.records("note") == []
    for _ in range(2):
        with (
            hopline.connect(engine_url) as graph,
            pytest.raises(HoplineError, match="Nothing has been loaded"),
        ):
            graph.call("schema")


def test_records_are_compared_and_set(engine):
    note = Record(
        "note", "a\0" + "long" * 5_000, {"text": "it's `so`\0", "at": 0.1 + 0.2}, subject="Service:a"
    )
    engine.write(Write(put=[note, Record("note", "other", {}), Record("task", note.id, {})]))
    [stored] = engine.records("note", ids=[note.id, "missing"])
    assert stored == replace(note, revision=1)
    assert engine.records("note", subjects=["Service:a"]) == [stored]
    assert [record.id for record in engine.records("note")] == [note.id, "other"]
    for stale in (Write(put=[note]), Write(delete=[replace(note, revision=2)]), Write(expected_version=3)):
        with pytest.raises(Conflict):
            engine.write(stale)
    assert engine.write(Write(delete=[stored], expected_version=0)) == 0
    assert [record.id for record in engine.records("note")] == ["other"]


def test_a_conflict_keeps_the_facts_of_its_write_out(engine):
    engine.write(Write([source([node("a")])], put=[Record("proposal", "p", {})]))
    with pytest.raises(Conflict):
        engine.write(Write([source([edge("a", "b")], "accepted")], put=[Record("proposal", "p", {})]))
    assert engine.contents().version == 1
    assert not engine.contents().facts.edges


ACCEPTING = """
import sys
from dataclasses import replace
import hopline
from hopline.core.batches import Edge, End, Source, batched
from hopline.engines.protocol import Conflict, Write

url, me = sys.argv[1:]
engine = hopline.connect(url)._runtime.owned_tenant("write").facts
print("ready", flush=True)
sys.stdin.readline()
for record in engine.records("proposal"):
    if record.revision == 1:
        fact = Edge(End("Service", record.id), "ACCEPTED_BY", End("Service", me))
        accepted = Source(record.id, "proposal", batched([fact]))
        try:
            engine.write(Write([accepted], put=[replace(record, body={"by": me})]))
            print(record.id, flush=True)
        except Conflict:
            pass
"""


def accepting(url, count):
    command = [sys.executable, "-c", ACCEPTING, url]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    processes = [subprocess.Popen([*command, f"w{number}"], **pipes) for number in range(count)]
    assert [each.stdout.readline() for each in processes] == ["ready\n"] * count
    for each in processes:
        print(file=each.stdin, flush=True)
    return processes


def decided(engine):
    """Who accepted each proposal, having checked that the facts say the same."""
    contents = engine.contents()
    by = {r.id: r.body["by"] for r in contents.records if r.kind == "proposal" and r.body}
    edges = [
        (row["__from"], row["__to"]) for table in contents.facts.edges.values() for row in rows_of(table)
    ]
    assert sorted(edges) == sorted(by.items())
    assert contents.version == 1 + len(by)
    return by


def test_eight_processes_accept_each_proposal_once(server_url):
    with hopline.connect(server_url) as graph:
        engine = runtime_of(graph).owned_tenant("write").facts
        engine.write(Write([source([node("a")])], put=[Record("proposal", f"p{n}", {}) for n in range(6)]))
        processes = accepting(server_url, 8)
        won = [line for each in processes for line in each.communicate(timeout=120)[0].split()]
        assert [each.returncode for each in processes] == [0] * 8
        assert sorted(won) == sorted(decided(engine)) == [f"p{n}" for n in range(6)]


def test_a_killed_writer_leaves_each_write_whole_or_not_at_all(server_url):
    with hopline.connect(server_url) as graph:
        engine = runtime_of(graph).owned_tenant("write").facts
        engine.write(Write([source([node("a")])], put=[Record("proposal", f"p{n}", {}) for n in range(200)]))
        processes = accepting(server_url, 2)
        # The first may lose so many races that it ends with fewer than three.
        acknowledged = [line.strip() for line in islice(processes[0].stdout, 3)]
        for each in processes:
            each.kill()
            each.communicate()
        engine.write(Write(put=[Record("note", "after", {})]))
        assert set(acknowledged) <= decided(engine).keys()


class Interrupted(Exception):
    pass


def test_a_load_that_is_interrupted_anywhere_can_be_run_again(server_url, monkeypatch):
    monkeypatch.setattr(server_writer, "BATCH", 3)
    monkeypatch.setattr(server_writer, "_QUIET_SECONDS", 0)
    loose = source([Edge(End(None, "a"), "CALLS", End(None, "b"))] * 2, "loose")
    old = source([node("old"), edge("old", "gone"), edge("old", "c")], "big")
    new = source([node("a"), node("b"), *(edge(key, "c") for key in "abdef"), edge("a", "c")], "big")
    expected = applied(applied(Contents(), Write([loose, old]))[0], Write([new]))[0]
    with hopline.connect(server_url) as graph:
        engine = runtime_of(graph).owned_tenant("write").facts
        for stop in range(1, 20):
            engine.write(Write(withdraw=["loose", "big"]))
            engine.write(Write([loose, old]))
            batches = []

            def progress(stage, batches=batches, stop=stop):
                batches += [stage] * ("%" in stage)
                if len(batches) == stop:
                    raise Interrupted

            try:
                engine.write(Write([new], progress=progress))
                break
            except Interrupted:
                result = graph.call("sample")
            assert not result.total_exact
            assert "big is under way or was interrupted" in result.hint
            engine.write(Write([new]))
            assert rows(engine.contents().facts) == rows(expected.facts)
            assert graph.call("sample").total_exact
    assert 5 < stop < 19
