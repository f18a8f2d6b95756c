import threading
from datetime import date

import pytest

from tests.support.graphs import edge, in_memory, node
from tests.support.knowledge import CONFIG, done, refused

NODES = [node("Action:restart", "Restart a service"), node("Check:backup"), node("cart"), node("Team:sre")]
EDGES = [
    edge("Action:restart", "Check:backup", "REQUIRES"),
    edge("Team:sre", "Action:restart", "CAN_APPROVE"),
    edge("Person:ana", "Team:sre", "MEMBER_OF", to=date(2020, 1, 1)),
    edge("Person:bo", "Team:sre", "MEMBER_OF", to=date(2020, 1, 1)),
    edge("Person:bo", "Team:sre", "MEMBER_OF", **{"from": date(2021, 1, 1)}),
]


@pytest.fixture
def ran():
    return []


@pytest.fixture
def graph(ran):
    with in_memory(NODES, EDGES, config=CONFIG) as opened:
        opened.add_action("restart", ran.append, prerequisites={"backup": lambda request: True})
        yield opened


def run(graph, **more):
    return graph.call("run_action", **{"action": "restart", "target": "cart", "principal": "bo"} | more)


def test_a_plan_shows_prerequisites_and_who_seems_able_to_approve(graph):
    result = graph.call("plan_action", action="restart")
    assert (result.values["prerequisites"], result.values["approvers"]) == (["backup"], ["bo", "sre"])
    people = [(row["name"], row["current"], row["hops"]) for row in result.rows if row["label"] == "Person"]
    assert people == [("ana", False, 2), ("bo", True, 2)]


def test_with_no_authorizer_nothing_runs_whatever_the_graph_says(graph, ran):
    assert "no authorizer" in refused(run(graph))
    assert "no authorizer" in refused(run(graph, principal=None))
    assert ran == []


@pytest.mark.parametrize("verdict", [lambda r: False, lambda r: "no", lambda r: 1, lambda r: 1 / 0])
def test_only_true_agrees(graph, ran, verdict):
    graph.set_authorizer(verdict)
    assert "authorizer" in refused(run(graph))
    graph.set_authorizer(lambda request: True)
    graph.add_action("restart", ran.append, prerequisites={"backup": verdict})
    assert "prerequisite 'backup'" in refused(run(graph))
    assert ran == []


def test_an_authorizer_that_hangs_allows_nothing(graph, ran):
    released = threading.Event()
    graph.set_authorizer(lambda request: released.wait(), timeout=0.05)
    assert "no answer" in refused(run(graph))
    released.set()
    assert ran == []


def test_the_host_is_asked_at_each_run(graph, ran):
    allowed = {"bo"}
    graph.set_authorizer(lambda request: request.principal.name in allowed)
    done(run(graph, action="Restart a service", parameters={"grace": 5}))
    allowed.clear()
    refused(run(graph))
    assert [(each.action, each.target, each.parameters) for each in ran] == [
        ("restart", "Service:cart", {"grace": 5})
    ]


def test_the_graph_can_ask_for_more_but_not_for_less(graph, ran):
    graph.set_authorizer(lambda request: True)
    assert "no handler" in refused(run(graph, action="drop"))
    graph.add_action("restart", ran.append)
    assert "requires 'backup'" in refused(run(graph))
    graph.add_action(
        "restart", ran.append, prerequisites={"backup": lambda r: True, "quiet hour": lambda r: False}
    )
    assert "'quiet hour' is not met" in refused(run(graph))
    assert ran == []


def test_a_key_runs_the_handler_at_most_once(graph):
    during = []

    async def handler(request):
        during.append(run(graph, idempotency_key="k"))
        return {"restarted": request.target}

    graph.set_authorizer(lambda request: True)
    graph.add_action("restart", handler, prerequisites={"backup": lambda request: True})
    first, again = (done(run(graph, idempotency_key="k")) for _ in range(2))
    assert first.values == again.values
    assert first.values["output"] == {"restarted": "Service:cart"}
    assert ["isn't known" in refused(each) for each in during] == [True]
    assert "other content" in refused(run(graph, idempotency_key="k", target="sre"))


def test_a_failing_handler_is_reported(graph):
    graph.set_authorizer(lambda request: True)
    graph.add_action("flush", lambda request: 1 / 0)
    assert "failed with ZeroDivisionError" in refused(run(graph, action="flush"))
