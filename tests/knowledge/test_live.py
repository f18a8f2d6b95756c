import json
import threading
from datetime import date
from decimal import Decimal
from enum import Enum
from http.server import BaseHTTPRequestHandler

import pytest

import hopline
from hopline.graph.internals import runtime_of
from tests.support.graphs import edge, in_memory, node
from tests.support.loopback import http_server
from tests.support.server_processes import HOST

NODES = [
    node("Ticket:T-1", status="open", due=date(2026, 3, 1)),
    node("Ticket:T-2", status="open"),
    node("Account:acme"),
    node("Person:ana"),
    node("Team:core"),
]
EDGES = [edge("Account:acme", f"Ticket:T-{n}", "RAISED") for n in (1, 2)]
EDGES += [edge("Person:ana", "Team:core", "ONCALL_FOR")]


@pytest.fixture
def graph():
    principals = {"guest": {"nodes": [{}], "edges": [{}], "hide_properties": ["status"]}}
    with in_memory(NODES, EDGES, config={"principals": principals}) as opened:
        yield opened


def tickets(graph, **more):
    return graph.call("follow", start="acme", steps=[{"relation": "RAISED"}], properties=["status"], **more)


def marks(result):
    return [(row["status"], row["live"]["status"]) for row in result.rows]


def health(graph):
    result = graph.call("get_account_health", account="Acme")
    return result, next(row for row in result.rows if row["name"] == "T-120")


def test_the_demo_shows_a_ticket_that_has_been_resolved_since():
    with hopline.connect("demo:accounts") as graph:
        result, ticket = health(graph)
        assert (ticket["status"], ticket["live"]) == ("resolved", {"status": "changed"})
        assert "T-120 is now resolved (the graph says open)" in runtime_of(graph).toolbox().sentence(result)

        def down(cited):
            raise ConnectionError("helpdesk password=hunter2")

        graph.add_verifier("Ticket.status", down)
        result, ticket = health(graph)
        assert (result.outcome, ticket["status"], ticket["live"]) == (
            "answered",
            "open",
            {"status": "unverified"},
        )
        assert "Unverified" in result.hint
        assert "hunter2" not in result.model_dump_json()


def test_the_live_value_wins_in_the_result_and_not_in_the_graph(graph):
    graph.add_verifier("Ticket.status", lambda cited: {"T-1": "resolved", "T-2": "open"}[cited.name])
    assert marks(tickets(graph)) == [("resolved", "changed"), ("open", "verified")]
    described = graph.call("describe", entity="T-1")
    assert described.values["properties"]["status"] == "resolved"
    assert [(each["graph"], each["live"]) for each in described.values["live"]] == [("open", "resolved")]


class Status(Enum):
    OPEN = "open"


@pytest.mark.parametrize(
    ("stored", "live", "expected"),
    [
        ("open", Status.OPEN, ("open", "verified")),
        ("closed", Status.OPEN, ("open", "changed")),
        (["a", "b"], {"b", "a"}, (["a", "b"], "verified")),
        (4, "4", (4, "verified")),
        (4, "5", ("5", "changed")),
        (4, "four", ("four", "changed")),
        (10.1, Decimal("10.10"), (10.1, "verified")),
        ("1.10", "1.1", ("1.1", "changed")),
        (1, True, (True, "changed")),
    ],
)
def test_the_same_value_in_another_type_has_not_changed(stored, live, expected):
    with in_memory([node("Ticket:T-1", status=stored)], []) as graph:
        graph.add_verifier("Ticket.status", lambda cited: live)
        assert marks(graph.call("follow", start="T-1", properties=["status"])) == [expected]


def test_a_verifier_of_what_the_graph_lacks_is_warned_of_once(graph):
    for what in ("Ticket.status", "RAISED", "Ticket.staus", "ticket.status"):
        graph.add_verifier(what, lambda cited: None)
    graph.call("describe", entity="T-1", principal="guest")
    with pytest.warns(UserWarning, match="Did you mean Ticket.status") as given:
        [tickets(graph) for _ in range(2)]
    assert [str(each.message).split()[3] for each in given] == ["Ticket.staus", "ticket.status"]


def test_a_verifier_may_be_async_and_may_not_know(graph):
    async def verifier(cited):
        return "open" if cited.id == "Ticket:T-1" else None

    graph.add_verifier("Ticket.status", verifier)
    assert marks(tickets(graph)) == [("open", "verified"), ("open", "unverified")]


def test_a_date_is_the_same_in_another_form(graph):
    graph.add_verifier("Ticket.due", lambda cited: "2026-03-01T00:00:00Z")
    assert graph.call("describe", entity="T-1").values["live"][0]["state"] == "verified"


def test_checks_run_together_and_one_that_hangs_is_left_behind(graph):
    together, released = threading.Barrier(2, timeout=10), threading.Event()
    graph.add_verifier("Ticket.status", lambda cited: [together.wait(), "open"][1], timeout=20)
    assert marks(tickets(graph)) == [("open", "verified")] * 2
    graph.add_verifier("Ticket.status", lambda cited: released.wait(), timeout=0.05)
    result = tickets(graph)
    released.set()
    assert marks(result) == [("open", "unverified")] * 2
    assert "no answer within 0.05 s" in result.hint


def test_only_what_is_shown_is_checked(graph):
    asked = []
    graph.add_verifier("Ticket.status", asked.append)
    graph.call("describe", entity="acme")
    assert "live" not in graph.call("describe", entity="T-1", principal="guest").values
    assert asked == []
    tickets(graph, limit=1)
    assert [(each.id, each.value, each.tenant) for each in asked] == [("Ticket:T-1", "open", "default")]


@pytest.mark.parametrize(
    ("live", "state", "said"),
    [
        (True, "verified", ""),
        ("ana", "verified", ""),
        (False, "changed", "no longer"),
        ("bo", "changed", "now bo"),
    ],
)
def test_an_edge_is_checked_wherever_a_path_crosses_it(graph, live, state, said):
    graph.add_verifier("ONCALL_FOR", lambda cited: cited.target_id == "Team:core" and live)
    result = graph.call("describe", entity="core")
    assert result.rows[0]["live"] == {"ONCALL_FOR": state}
    assert said in (result.hint or "")


def test_a_volatile_value_with_no_verifier_is_called_unverified(tmp_path):
    pack = tmp_path / "pack.yaml"
    pack.write_text(
        "name: desk\ndescription: A desk.\nvocabulary: {labels: {Ticket: {volatile: [status]}}}\n"
    )
    with in_memory(NODES, EDGES, pack=pack) as graph:
        assert tickets(graph).values["unverified"] == ["Ticket.status"]
        assert "unverified" not in graph.call("describe", entity="acme").values


@pytest.fixture
def helpdesk():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.asked.append((self.path, self.headers["Authorization"], body["id"]))
            status, reply = server.reply
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(reply)

        def log_message(self, *arguments):
            pass

    with http_server(Handler) as server:
        server.asked = []
        yield server


@pytest.mark.parametrize(
    ("reply", "mark"),
    [
        ((200, b'{"value": "resolved"}'), ("resolved", "changed")),
        ((500, b'{"value": "resolved"}'), ("open", "unverified")),
        ((307, b""), ("open", "unverified")),
        ((200, b"<html>"), ("open", "unverified")),
        ((200, b'{"value": "%b"}' % (b"x" * 70_000)), ("open", "unverified")),
    ],
    ids=["resolved", "error", "redirect", "not JSON", "too large"],
)
def test_a_configured_endpoint(helpdesk, monkeypatch, reply, mark):
    monkeypatch.setenv("DESK_TOKEN", "fictional")
    helpdesk.reply = reply
    endpoint = {
        "url": f"http://{HOST}:{helpdesk.server_port}/v?x=1",
        "token_env": "DESK_TOKEN",
        "timeout": 20,
    }
    with in_memory(NODES, EDGES, config={"verifiers": {"Ticket.status": endpoint}}) as graph:
        assert marks(tickets(graph, limit=1)) == [mark]
        assert helpdesk.asked == [("/v?x=1", "Bearer fictional", "Ticket:T-1")]
        helpdesk.shutdown()
        helpdesk.server_close()
        assert marks(tickets(graph, limit=1)) == [("open", "unverified")]


@pytest.mark.parametrize(
    "url", ["desk/check", f"ftp://{HOST}/", f"http://me:pw@{HOST}/", f"http://{HOST}:x/"]
)
def test_a_bad_endpoint_is_an_error_in_the_configuration(url):
    with pytest.raises(hopline.HoplineError, match="url"):
        hopline.connect("demo:ops", config={"verifiers": {"Ticket.status": {"url": url}}})
