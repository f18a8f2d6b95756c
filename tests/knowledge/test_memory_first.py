import pytest
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

from tests.support.graphs import edge, node, store
from tests.support.knowledge import CONFIG, EDGES, NODES, done, reload

QUESTION = "What depends on cart?"


@pytest.fixture
def keeping(tmp_path):
    config = CONFIG | {"memory": {"keep_answers": True}}
    with store(tmp_path / "store", NODES, EDGES, config=config) as opened:
        yield opened


def scripted(reply, turns):
    def respond(messages, info):
        turns.append(messages)
        first = len(messages) == 1
        return ModelResponse([ToolCallPart("impact", {"entity": "cart"}) if first else TextPart(reply)])

    return FunctionModel(respond, model_name="scripted")


def findings(graph):
    return [(row["status"], row["stale"]) for row in graph.call("recall", kind="finding", history=True).rows]


def test_by_default_asking_keeps_nothing(graph):
    assert [graph.ask(QUESTION).outcome for _ in range(2)] == ["answered"] * 2
    assert not graph.call("recall", history=True).rows


def test_a_note_is_pointed_to_and_never_stands_in_for_the_answer(graph):
    plain = graph.ask(QUESTION)
    done(graph.call("remember", entity="cart", text="Nothing needs it."))
    answer = graph.ask(QUESTION)
    assert (answer.outcome, [step.tool for step in answer.steps]) == ("answered", ["recall", "impact"])
    assert answer.text.startswith(f"{plain.text} Memory has 1 note on cart")
    assert "Nothing needs it" not in answer.text
    assert graph.ask(QUESTION, principal="ana").text == plain.text


def test_a_note_answers_what_the_graph_cannot_until_it_is_stale(graph):
    [row] = graph.call("remember", entity="cart", text="Its mascot is an otter, chosen by checkout.").rows
    answer = graph.ask("What is the mascot of cart?")
    assert (answer.outcome, answer.remembered_at) == ("from_memory", row["at"])
    assert "an otter" in answer.text
    assert graph.ask("What is the colour of cart?").outcome == "refused"
    described = graph.ask("Describe cart")
    assert (described.outcome, "an otter" in described.text) == ("answered", True)
    reload(graph, without=[("checkout", "cart")])
    answer = graph.ask("What is the mascot of cart?")
    assert (answer.outcome, "an otter" in answer.text, "1 stale" in answer.text) == ("refused", False, True)


def test_asking_what_is_remembered(graph):
    [row] = graph.call("remember", entity="cart", text="It is being rewritten.").rows
    answer = graph.ask("What do we remember about cart?")
    assert (answer.outcome, answer.remembered_at) == ("from_memory", row["at"])
    assert "It is being rewritten." in answer.text


def test_a_kept_answer_spares_the_model_and_outlasts_an_unrelated_change(keeping):
    turns = []
    model = scripted("checkout depends on cart.", turns)
    assert keeping.ask(QUESTION, model).outcome == "answered"
    reload(keeping, edge("search", "mail"))
    answer = keeping.ask(QUESTION, model)
    assert (answer.outcome, answer.text, len(turns)) == ("from_memory", "checkout depends on cart.", 2)
    assert answer.remembered_at == keeping.call("recall", kind="finding").rows[0]["at"]
    assert answer.steps[-1].result.rows[0]["path"]
    assert QUESTION in keeping.call("recall", kind="episode").rows[0]["text"]
    assert keeping.ask(QUESTION, model, principal="ana").outcome == "answered"


@pytest.mark.parametrize(
    ("more", "without", "name"),
    [([edge("search", "cart")], [], "search"), ([edge("mail", "cart")], ["checkout"], "mail")],
)
def test_memory_never_hides_a_fresher_answer(keeping, more, without, name):
    keeping.ask(QUESTION)
    reload(keeping, *more, without=without)
    answer = keeping.ask(QUESTION)
    assert answer.outcome == "answered"
    assert name in answer.text
    assert findings(keeping) == [("active", False), ("superseded", True)]
    assert (keeping.ask(QUESTION).outcome, keeping.ask(QUESTION).text) == ("from_memory", answer.text)


def test_a_live_change_is_not_hidden_either(keeping):
    status = ["healthy"]
    keeping.add_verifier("Service.status", lambda cited: status[0], timeout=20)
    assert [keeping.ask("Describe checkout").outcome for _ in range(2)] == ["answered", "from_memory"]
    status[0] = "down"
    assert "is now down" in keeping.ask("Describe checkout").text


def test_a_new_preference_reaches_the_model(keeping):
    turns = []
    model = scripted("checkout depends on cart.", turns)
    keeping.ask(QUESTION, model)
    done(keeping.call("remember", kind="preference", text="Answer in French."))
    done(keeping.call("remember", kind="preference", text="Likes haiku.", inferred=True))
    done(keeping.call("remember", kind="preference", text="Answer in Greek.", principal="ana"))
    assert keeping.ask(QUESTION, model).outcome == "answered"
    assert [word in str(turns[2]) for word in ("French", "haiku", "Greek")] == [True, False, False]


def test_only_a_grounded_answer_is_kept(keeping):
    assert keeping.ask(QUESTION, scripted("mail depends on cart.", [])).fallback
    assert keeping.ask("What depends on mail?").outcome == "not_in_graph"
    assert keeping.ask(QUESTION, principal="reader").outcome == "answered"
    assert findings(keeping) == []
    assert keeping.call("recall", kind="episode").total == 2


def test_a_kept_answer_goes_when_its_reader_loses_sight_of_part_of_it(keeping):
    keeping.ask("What depends on kafka?", principal="guest")
    reload(keeping, node("checkout", secret=True))
    assert not keeping.call("recall", kind="finding", principal="guest").rows
    assert "checkout" not in keeping.ask("What depends on kafka?", principal="guest").model_dump_json()
