import re

import pytest

from hopline.core.results import UNANSWERED, Suggestion
from tests.support.agent import Script, call
from tests.support.graphs import edge, in_memory, node, store
from tests.support.questions import FOLDER, cases_in, graph_called

SOME_OF_EVERY_KIND = [
    case for path in sorted((FOLDER / "cases").glob("*.txt")) for case in list(cases_in(path))[::25]
]
JARGON = re.compile(r"-\[|\]-|\b[A-Z]{2,}_[A-Z]+\b|\bscore\b")


@pytest.mark.parametrize("case", SOME_OF_EVERY_KIND, ids=lambda case: case.question)
def test_every_answer_offers_plain_questions_that_run_as_they_stand(case):
    graph = graph_called(case.graph)
    answer = graph.ask(case.question)
    assert 1 <= len(answer.suggestions) <= 3
    assert not JARGON.search(" ".join([answer.text, *(each.question for each in answer.suggestions)]))
    for each in answer.suggestions:
        assert graph.call(each.tool, **each.arguments).outcome not in UNANSWERED, each


def test_a_corrected_name_is_asked_with_the_other_names():
    graph = graph_called("demo:ops")
    [corrected, *_] = graph.ask("What breaks if redis and kafak go down?").suggestions
    assert corrected.question == "What breaks if redis and kafka go down?"
    assert [step.arguments["entity"] for step in graph.ask(corrected).steps] == ["redis", "kafka"]


def test_a_suggestion_makes_its_own_call_whatever_its_words_say():
    offered = Suggestion(question="What needs redis?", tool="describe", arguments={"entity": "kafka"})
    [step] = graph_called("demo:ops").ask(offered).steps
    assert (step.tool, step.arguments) == ("describe", {"entity": "kafka"})


def test_a_suggestion_never_writes(tmp_path):
    note = {"entity": "redis", "text": "redis is safe"}
    with store(tmp_path / "graph", edges=[edge("cart", "redis")]) as graph:
        for tool, arguments in (("remember", note), ("describe", {"entity": "redis"})):
            graph.ask(Suggestion(question="Remember that redis is safe", tool=tool, arguments=arguments))
        assert graph.call("recall", entity="redis").rows == []


def test_a_models_answer_has_suggestions_too():
    script = Script(call("impact", entity="redis"), "cart depends on redis.")
    with in_memory(edges=[edge("cart", "redis")]) as graph:
        answer = graph.ask("What needs redis?", model=script)
    assert answer.suggestions[0].question == "What does redis depend on?"


def test_a_bare_denial_is_offered_both_ways():
    with in_memory(edges=[edge("web", "cart"), edge("cart", "pg"), edge("ads", "cache")]) as graph:
        answer = graph.ask("which services don't depend on pg")
        found = [
            {row["name"] for row in graph.ask(each).steps[-1].result.rows} for each in answer.suggestions
        ]
    assert answer.outcome == "refused"
    assert found == [{"ads", "cache"}, {"ads", "cache", "web"}]


def test_a_name_that_is_only_in_a_property_leads_to_what_has_it():
    airports = [node("Airport:AUS", city="Austin"), node("Airport:LHR", desc="London Heathrow")]
    with in_memory(airports, [edge("Airport:AUS", "Airport:LHR", "route")]) as graph:
        answer = graph.ask("how do I get from Austin to Heathrow")
    assert answer.outcome == "unknown_entity"
    assert [each.question for each in answer.suggestions] == ["how do I get from AUS to LHR"]


def test_a_walk_that_leaves_out_one_strange_word_is_offered():
    answer = graph_called("demo:ops").ask("what percent of services are tier 1")
    assert (answer.outcome, answer.suggestions[0].question) == ("refused", "Show the services with tier 1")


def test_a_comparison_is_offered_each_way():
    graph = graph_called("demo:ops")
    offers = graph.ask("compare mobile-api and storefront").suggestions
    assert [each.arguments.get("start") for each in offers] == ["mobile-api", "storefront", None]
