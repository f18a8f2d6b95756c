import json
import subprocess
import sys
from http.server import BaseHTTPRequestHandler

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

import hopline
from hopline import HoplineError
from hopline.audit.log import AuditLog, AuditSettings
from hopline.audit.redaction import redacted
from tests.support import command
from tests.support.graphs import edge, in_memory, store
from tests.support.loopback import http_server

EDGES = [edge("web", "cart"), edge("cart", "cache")]


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_each_call_is_one_line_refusals_and_errors_included(tmp_path, monkeypatch):
    config = {"principals": {"pat": {"nodes": [{}], "edges": [{}]}}}
    with store(tmp_path, edges=EDGES, config=config, principal="pat") as graph:
        graph.call("impact", entity="cache", limit=1)
        graph.call("impact", entity="cache", depth=99)
        graph.call("drop_everything")
        monkeypatch.setattr(
            "hopline.engines.embedded.index.index_reader.IndexReader.lookup", lambda *_: 1 / 0
        )
        with pytest.raises(ZeroDivisionError):
            graph.call("describe", entity="web")
    entries = lines(tmp_path / "audit.jsonl")
    assert [entry["outcome"] for entry in entries] == ["answered", "refused", "refused", "error"]
    assert len({entry["run"] for entry in entries}) == 4
    expected = {
        "event": "call",
        "tenant": "default",
        "principal": "pat",
        "tool": "impact",
        "arguments": {"entity": "cache", "limit": 1},
        "rows": 1,
        "row_ids": ["Service:cart"],
        "truncated": True,
        "reason": "row_limit",
        "graph_version": 1,
    }
    assert {name: entries[0][name] for name in expected} == expected
    assert entries[0]["duration_ms"] > 0


def test_a_call_that_cannot_be_recorded_gives_nothing(tmp_path):
    with pytest.raises(HoplineError, match="audit log"):
        in_memory(edges=EDGES, config={"audit": {"path": tmp_path}}).call("schema")


@pytest.mark.parametrize(
    "value",
    [
        "neo4j://admin:hunter2@db.example/graph",
        "falkor://:hun/ter2@@db.example",
        "Authorization: Bearer hunter2hunter2",
        "MATCH (u {password: 'hunter2 too'}) RETURN u",
        "my password is hunter2",
        "DB_PASSWORD=hunter2",
        "sk-hunter2hunter2hunter2",
        {"parameters": {"apiKey": ["hunter2"], "access_token": "hunter2"}},
    ],
)
def test_secrets_are_kept_out(value):
    assert "ter2" not in json.dumps(redacted(value))


def test_ordinary_words_are_kept():
    arguments = {"entity": "token-service", "question": "What needs password-reset or secrets-manager?"}
    assert redacted(arguments) == arguments


def test_processes_share_a_log_that_rotates(tmp_path):
    script = """
import pathlib, sys
from hopline.audit.log import AuditLog, AuditSettings
log = AuditLog(pathlib.Path(sys.argv[1]), AuditSettings(max_bytes=20_000, keep=100))
for n in range(300):
    log.append({"who": sys.argv[2], "n": n, "padding": "x" * 300})
"""
    path = tmp_path / "audit.jsonl"
    processes = [subprocess.Popen([sys.executable, "-c", script, path, who]) for who in "abc"]
    assert [process.wait(60) for process in processes] == [0] * 3
    entries = list(AuditLog(path, AuditSettings(keep=100)).entries())
    assert [[entry["n"] for entry in entries if entry["who"] == who] for who in "abc"] == [
        list(range(300))
    ] * 3
    assert len(list(tmp_path.glob("audit.jsonl.[0-9]*"))) > 5


def test_the_command_filters_the_log_and_shows_a_run_as_a_trace(tmp_path):
    (config := tmp_path / "hopline.yaml").write_text("graph: store\nprincipals: {pat: {nodes: [{}]}}")
    with store(tmp_path / "store", edges=EDGES, config=config) as graph:
        graph.call("describe", entity="nothing", principal="pat")
        answer = graph.ask("What breaks if cache goes down?")

    def outcomes(*options):
        return [entry["outcome"] for entry in command.hopline_json("audit", "--config", config, *options)]

    assert outcomes("--principal", "pat") == outcomes("--as", "pat") == ["unknown_entity"]
    assert outcomes("--entity", "web", "--since", "1h") == outcomes("--event", "answer") == ["answered"]
    assert outcomes("--since", "2999-01-01") == []
    trace = command.hopline("audit", "--config", config, "--run", "last").stdout
    for part in (
        answer.run,
        "Question: What breaks",
        "impact entity=cache",
        "Service:web",
        "answered, grounded",
    ):
        assert part in trace
    assert answer.run in command.hopline("audit", "--config", config).stdout


@pytest.fixture
def collector():
    spans = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = ExportTraceServiceRequest.FromString(
                self.rfile.read(int(self.headers["Content-Length"]))
            )
            spans.extend(
                span for each in request.resource_spans for scope in each.scope_spans for span in scope.spans
            )
            self.send_response(200)
            self.end_headers()

    with http_server(Handler) as server:
        yield f"{server.url}/v1/traces", spans


@pytest.mark.parametrize("content", [False, True])
def test_runs_and_calls_reach_a_collector_as_spans(tmp_path, collector, content):
    endpoint, spans = collector
    store(tmp_path, edges=EDGES).close()
    with hopline.connect(tmp_path, {"telemetry": {"endpoint": endpoint, "content": content}}) as graph:
        graph.ask("What breaks if cache goes down?")
    by_name = {span.name: span for span in spans}
    call, run = by_name["execute_tool impact"], by_name["invoke_agent hopline"]
    assert call.parent_span_id == run.span_id
    assert {each.key: each.value.int_value for each in call.attributes}["hopline.total"] == 2
    assert any(b"cache" in span.SerializeToString() for span in spans) == content
