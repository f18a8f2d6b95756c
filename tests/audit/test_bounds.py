"""No caller can erase the log, and no write goes unrecorded."""

import json

import pytest

import hopline
from hopline.audit.fair_share import fair_share
from hopline.audit.log import AuditLog
from hopline.audit.log_search import search
from hopline.graph.internals import runtime_of
from tests.support.graphs import edge, in_memory, store

EDGES = [edge("web", "cart"), edge("cart", "cache")]


@pytest.mark.parametrize(
    "arguments",
    [
        {"entity": "x" * 7_000_000},
        {"entity": ["é😀" * 35_000] * 100},
        {f"{number}{'k' * 5_000}": 1 for number in range(200)},
        {"entity": [[[10**4_000] * 20] * 20] * 5},
    ],
    ids=["text", "escapes", "keys", "numbers"],
)
def test_a_line_is_bounded(tmp_path, arguments):
    log = tmp_path / "audit.jsonl"
    in_memory(edges=EDGES, config={"audit": {"path": log}}).call("describe", **arguments)
    assert log.stat().st_size < 50_000
    assert "…" in json.dumps(json.loads(log.read_text())["arguments"], ensure_ascii=False)


def test_a_flood_pushes_out_only_its_own_lines(tmp_path):
    audit = {"path": tmp_path / "audit.jsonl", "max_bytes": 20_000, "keep": 2}
    graph = in_memory(edges=EDGES, config={"audit": audit, "principals": {"nobody": {}}})
    for entity in ("web", "cart", "cache"):
        graph.call("describe", entity=entity)
    graph.call("schema", principal="nobody")
    for _ in range(99):
        graph.call("remember", text="x" * 5_000, principal="nobody")
    entries = list(runtime_of(graph).trail.log.entries())
    assert [each["tool"] for each in entries[:4]] == ["describe", "describe", "describe", "schema"]
    assert sum(file.stat().st_size for file in tmp_path.iterdir()) < 5 * 20_000


def test_those_who_wrote_little_leave_their_room_to_the_others():
    lines = [json.dumps({"principal": who, "n": f"{n:02}"}).encode() for who in "abbbbbbbcc" for n in [0]]
    kept = fair_share(lines, 7 * len(lines[0]))
    assert "".join(json.loads(line)["principal"] for line in kept) == "abbbbcc"
    assert fair_share(lines, 10 * len(lines[0])) == lines


class Service(hopline.Entity):
    name: str


WRITES = {
    "remember": lambda graph, _, __: graph.call("remember", entity="web", text="It is slow on Mondays."),
    "accept": lambda graph, proposal, _: graph.review().accept(proposal),
    "reject": lambda graph, proposal, _: graph.review().reject(proposal),
    "load": lambda graph, _, file: graph.load(file),
    "unload": lambda graph, _, __: graph.unload(graph.sources()[0].name),
    "upsert": lambda graph, _, __: graph.upsert(Service(name="ads")),
}


@pytest.fixture
def prepared(tmp_path):
    (file := tmp_path / "more.csv").write_text("source,target\nads,web\n")
    with store(tmp_path / "store", edges=EDGES) as graph:
        asked = graph.call(
            "propose_assertion", subject="web", relation="DEPENDS_ON", object="cache", evidence=["x"]
        )
        yield graph, asked.values["proposal"], file


def state(graph):
    statuses = [each.status for each in graph.review().proposals(None)]
    return graph.call("schema").graph_version, graph.call("recall").total, statuses


@pytest.mark.parametrize("write", WRITES)
def test_a_write_that_cannot_be_recorded_is_not_made(prepared, tmp_path, write):
    before = state(prepared[0])
    with (
        hopline.connect(tmp_path / "store", {"audit": {"path": tmp_path}}) as graph,
        pytest.raises(hopline.HoplineError, match="audit log"),
    ):
        WRITES[write](graph, *prepared[1:])
    assert state(prepared[0]) == before


def test_an_export_that_cannot_be_recorded_is_not_made(prepared, tmp_path):
    with (
        hopline.connect(tmp_path / "store", {"audit": {"path": tmp_path}}) as graph,
        pytest.raises(hopline.HoplineError, match="audit log"),
    ):
        graph.export(tmp_path / "all.jsonl")
    assert not (tmp_path / "all.jsonl").exists()


def test_an_answer_is_not_kept_once_the_log_has_filled_up(monkeypatch):
    graph, append = in_memory(edges=EDGES, config={"memory": {"keep_answers": True}}), AuditLog.append

    def full_after_the_calls(log, entry):
        if entry["event"] != "call":
            raise hopline.HoplineError("The disk is full.")
        append(log, entry)

    monkeypatch.setattr(AuditLog, "append", full_after_the_calls)
    with pytest.raises(hopline.HoplineError, match="disk is full"):
        graph.ask("What depends on cache?")
    monkeypatch.undo()
    assert graph.call("recall", entity="cache").total == 0
    run = graph.ask("What depends on cache?").run
    assert graph.call("recall", entity="cache").total > 0
    assert (
        len(
            search(
                runtime_of(graph).trail.log, runtime_of(graph).caller(), {"event": "keep_answer", "run": run}
            )
        )
        == 1
    )


@pytest.mark.parametrize("write", ["remember", "accept", "load"])
def test_a_log_that_fails_during_a_write_holds_its_beginning(prepared, monkeypatch, write):
    graph, before, append = prepared[0], state(prepared[0]), AuditLog.append

    def full_after_the_first_line(log, entry):
        if "begun" in entry:
            raise hopline.HoplineError("The disk is full.")
        append(log, entry)

    monkeypatch.setattr(AuditLog, "append", full_after_the_first_line)
    WRITES[write](*prepared)
    assert state(graph) != before
    [unfinished] = search(runtime_of(graph).trail.log, runtime_of(graph).caller(), {"event": "begin"})
    assert unfinished["doing"] == {"accept": "review"}.get(write, write)
