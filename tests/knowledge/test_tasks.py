from datetime import timedelta

import pytest

from tests.support.knowledge import done, refused


@pytest.fixture
def task(graph):
    return done(graph.call("create_task", title="Upgrade it", entity="kafka", principal="ana")).values["task"]


def update(graph, task, action, **more):
    revision = graph.call("tasks", task=task).rows[0]["revision"]
    return graph.call("update_task", **{"task": task, "revision": revision, "action": action} | more)


def test_a_task_from_claim_through_hand_off_to_accepted_output(graph, task):
    done(graph.call("claim_task", task=task, principal="bo"))
    assert "claimed by bo" in refused(graph.call("claim_task", task=task, principal="ana"))
    done(update(graph, task, "submit", text="A draft.", principal="bo"))
    done(update(graph, task, "hand_off", to="guest", text="Tests are left.", principal="bo"))
    assert "held by guest" in refused(update(graph, task, "finish", principal="bo"))
    done(update(graph, task, "finish", text="Done.", principal="guest"))
    assert "Only the creator" in refused(update(graph, task, "accept", output=2, principal="guest"))
    assert "no output 3" in refused(update(graph, task, "accept", output=3, principal="ana"))
    done(update(graph, task, "accept", output=2, principal="ana"))
    assert "is done" in refused(graph.call("claim_task", task=task))
    [row] = graph.call("tasks", status="done", principal="reader").rows
    assert [(each["by"], each["accepted"]) for each in row["outputs"]] == [("bo", False), ("guest", True)]
    assert (row["owner"], row["notes"][0]["text"]) == ("guest", "Tests are left.")
    assert graph.call("tasks", status="open").total == 0


def test_a_claim_runs_out_and_its_old_holder_is_fenced_off(graph, task, clock):
    done(graph.call("claim_task", task=task, seconds=60))
    held = done(update(graph, task, "renew", seconds=600)).values["revision"]
    clock.shift(timedelta(minutes=5))
    assert "claimed" in refused(graph.call("claim_task", task=task))
    clock.shift(timedelta(minutes=6))
    assert "ran out" in refused(update(graph, task, "finish"))
    done(graph.call("claim_task", task=task))
    assert f"not {held}" in refused(update(graph, task, "finish", revision=held))


def test_agents_of_one_principal_are_told_apart(graph, task):
    done(graph.call("claim_task", task=task, agent="planner"))
    assert "held by planner" in refused(update(graph, task, "release", agent="coder"))
    done(update(graph, task, "hand_off", agent="planner", to_agent="coder"))
    assert done(update(graph, task, "release", agent="coder")).rows[0]["status"] == "open"


def test_tasks_and_outputs_obey_the_policy(graph, task):
    secret = done(graph.call("create_task", title="Rotate the vault keys")).values["task"]
    done(graph.call("claim_task", task=task))
    done(update(graph, task, "submit", text="vault is affected."))
    done(update(graph, task, "submit", text="cart is affected."))
    [row] = graph.call("tasks", principal="guest").rows
    assert [(each["number"], each["text"]) for each in row["outputs"]] == [(1, "cart is affected.")]
    assert "no task" in refused(graph.call("claim_task", task=secret, principal="guest"))


def test_a_key_makes_one_task(graph):
    first, again = (graph.call("create_task", title="Upgrade", idempotency_key="k") for _ in range(2))
    assert first.values == again.values
    assert "other content" in refused(graph.call("create_task", title="Other", idempotency_key="k"))


def test_arguments_must_fit_the_action(graph, task):
    assert "needs 'to'" in refused(update(graph, task, "hand_off"))
    assert "takes no 'text'" in refused(update(graph, task, "renew", text="Lost otherwise."))
