import subprocess
import sys
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hopline
from hopline.graph.internals import runtime_of
from hopline.questions.router import answer_question
from tests.support.graphs import edge, in_memory, node, store
from tests.support.questions import FOLDER, ask, cases_in, facts, graph_called

OWN_PACK = """
name: garden
description: A fictional garden.
tools:
  pollinators:
    description: The insects that visit a plant.
    parameters:
      plant: {type: entity, label: Plant}
      season: {type: choice, options: [spring, autumn], default: null}
    examples: ["What pollinates {plant}?", "Which insects visit {plant}?"]
    plan: {start: $plant, steps: [{relation: V, direction: in, edge_where: {season: $season}}]}
  forage:
    description: The plants that an insect visits.
    parameters:
      insect: {type: entity}
    examples: ["What does {insect} pollinate?"]
    plan: {start: $insect, steps: [{relation: V, direction: out}]}
"""


def calls(answer):
    return [(step.tool, step.arguments) for step in answer.steps]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("who pollinates sage", ("pollinators", {"plant": "sage"})),
        ("What is sage pollinated by?", ("pollinators", {"plant": "sage"})),
        ("Show the insects visiting Sage in spring", ("pollinators", {"plant": "sage", "season": "spring"})),
        ("What is pollinated by the hoverfly?", ("forage", {"insect": "hoverfly"})),
        ("what can hoverfly polinate", ("forage", {"insect": "hoverfly"})),
    ],
)
def test_a_users_tool_is_found_from_words_that_only_its_examples_have(tmp_path, question, expected):
    (tmp_path / "pack.yaml").write_text(OWN_PACK)
    edges = [edge("Insect:hoverfly", "Plant:sage", "V", season="spring")]
    with in_memory(edges=edges, pack=tmp_path / "pack.yaml") as graph:
        assert calls(graph.ask(question)) == [expected]


def test_an_unknown_name_gives_candidates_and_stops_the_other_names_too():
    answer = ask("shop", "What depends on kafka and postgress?")
    [step] = answer.steps
    assert (answer.outcome, step.result.rows) == ("unknown_entity", [])
    assert step.result.candidates[0].name == "postgres"


def test_a_refusal_lists_what_can_be_asked():
    answer = ask("demo:ops", "restart kafka")
    assert (answer.outcome, answer.steps) == ("refused", [])
    assert "can't change or run anything" in answer.text
    assert answer.suggestions[0].question == "What breaks if kafka goes down?"


def test_a_condition_that_no_tool_takes_is_named():
    assert "'staging'" in ask("shop ops", "What depends on kafka in staging?").text


def test_a_word_that_was_passed_over_is_named():
    answer = ask("shop", "Give me the gory dependents of kafka")
    assert answer.outcome == "answered"
    assert "no account of 'gory'" in answer.text


def test_a_walk_says_how_it_read_the_question():
    answer = ask("football", "In which country is the club that Ada Moreau plays for?")
    assert answer.text.startswith("Ada Moreau plays for clubs that are based in cities that are located in ")


def test_readings_that_tie_are_listed():
    answer = ask("films", "Omar Haddad's films")
    assert answer.outcome == "refused"
    assert {each.question for each in answer.suggestions} >= {
        "Show the movies that Omar Haddad acted in",
        "Show the movies that are directed by Omar Haddad",
    }


def test_a_road_that_is_stored_one_way_is_found_both_ways():
    with in_memory(edges=[edge("Town:Aby", "Town:Bly", "ROUTE")]) as graph:
        answer = graph.ask("What is the shortest route from Bly to Aby?")
    assert [step.arguments["direction"] for step in answer.steps] == ["out", "both"]
    assert answer.outcome == "answered"


def test_only_the_tools_named_are_used():
    assert calls(ask("demo:ops", "What breaks if kafka goes down?", ["impact"]))[0][0] == "impact"
    assert calls(ask("demo:ops", "Who owns kafka?", ["impact"])) == []
    with pytest.raises(hopline.HoplineError, match="no tool 'impcat'"):
        ask("demo:ops", "What is kafka?", ["impcat"])


def test_only_remember_that_writes(tmp_path):
    with store(tmp_path / "graph", edges=[edge("cart", "redis")]) as graph:
        for question in ("Do you remember that redis is flaky?", "Note: redis is flaky", "Forget redis"):
            assert not any(
                runtime_of(graph).toolbox().catalogue[step.tool].writes for step in graph.ask(question).steps
            )
        assert graph.ask("Remember that rediss is flaky").outcome == "unknown_entity"
        assert graph.call("recall", entity="redis").rows == []
        assert graph.ask("Remember that redis restarts every Sunday").outcome == "answered"
        assert [row["text"] for row in graph.call("recall", entity="redis").rows] == [
            "redis restarts every Sunday"
        ]


def test_a_principal_gets_the_answers_of_a_graph_without_what_is_hidden():
    nodes, edges = facts("football")
    labels, types = {"Player", "Club", "City"}, {"plays_for", "based_in"}
    policy = {
        "nodes": [{"label": label} for label in labels],
        "edges": [{"type": each} for each in types],
        "hide_properties": ["position"],
    }
    ends = {end for each in edges for end in (each.source, each.target) if end.label in labels}
    known = {each.end: {k: v for k, v in each.properties.items() if k != "position"} for each in nodes}
    visible = [node(f"{end.label}:{end.key}", **known.get(end, {})) for end in sorted(ends)]
    questions = [
        case.question for case in cases_in(FOLDER / "cases" / "walks.txt") if case.graph == "football"
    ]
    with (
        in_memory(nodes, edges, config={"principals": {"guest": policy}}) as whole,
        in_memory(visible, [each for each in edges if each.type in types]) as pruned,
    ):
        for question in questions:
            whole.ask(question)
            seen, expected = whole.ask(question, principal="guest"), pruned.ask(question)
            assert (seen.text, calls(seen)) == (expected.text, calls(expected))


WORDS = sorted(
    {word for path in (FOLDER / "cases").glob("*.txt") for word in path.read_text("utf-8").split()}
)
NAMES = [
    "kafka",
    "checkout's",
    "Grace Kim",
    "tier",
    "team",
    "not",
    "and",
    "if",
    "most",
    "2",
    "within 0 hops",
    '"',
]


@settings(max_examples=80)
@given(st.lists(st.sampled_from(WORDS) | st.sampled_from(NAMES) | st.text(max_size=4), max_size=12))
def test_any_text_gets_an_answer_and_writes_nothing(words):
    toolbox = runtime_of(graph_called("demo:ops")).toolbox()
    answer = answer_question(toolbox, " ".join(words))
    assert answer.text
    assert not any(toolbox.catalogue[step.tool].writes for step in answer.steps)


def test_a_very_long_question_is_refused():
    assert "at most 120 words" in ask("shop", "what depends on kafka " * 40).text


def test_answering_loads_no_heavy_library():
    script = (
        "import sys, hopline; hopline.connect('demo:ops').ask('Who owns what kafka needs?');"
        "print(sorted({'pydantic_ai', 'fastembed', 'scipy', 'ladybug', 'rapidfuzz'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"


@pytest.mark.parametrize(
    ("folder", "question", "total"),
    [
        ("compose-otel-demo/compose.yaml", "If Valkey Cart dies, what else is in trouble?", 5),
        ("sbom-cyclonedx/keycloak-10.0.2", "Who pulls in keycloak-common directly?", 6),
        ("dbt-jaffle-shop/manifest-v12.json", "What is downstream of the stg_payments model?", 27),
    ],
)
def test_public_files(corpus, folder, question, total):
    with hopline.connect(corpus / "data" / folder) as graph:
        assert graph.ask(question).steps[-1].result.total == total


def test_a_kind_that_bare_triples_cannot_confirm_is_named_in_the_answer():
    assert ask("cinema", "what movies did Mara Voss direct").text.endswith("I took no account of 'movies'.")


@pytest.mark.parametrize(
    "question",
    [
        "what depends on kafka only indirectly",
        "who calls orders but not payments",
        "which tier 1 services depend on redis directly",
    ],
)
def test_nothing_is_said_to_lie_beyond_the_depth_that_was_asked_for(question):
    answer = graph_called("demo:ops").ask(question)
    assert answer.outcome == "answered"
    assert "beyond" not in answer.text


@pytest.mark.parametrize(
    ("relation", "question", "said"),
    [
        ("HAS_CREATOR", "which posts did Ada create", "Posts that have Ada as creator (1): Hello."),
        ("HAS_CREATOR", "who created Hello", "Hello has Ada as creator."),
        ("WRITTEN_BY", "who wrote Hello", "Hello is written by Ada."),
        ("mentions", "which posts mention Ada", "Posts that mention Ada (1): Hello."),
        ("REPLY_TO", "who does Hello reply to", "Hello replies to Ada."),
    ],
)
def test_a_relation_is_worded_whatever_the_form_of_its_name(relation, question, said):
    with in_memory(edges=[edge("Post:Hello", "Person:Ada", relation)]) as graph:
        assert graph.ask(question).text == said


def test_the_words_of_the_graphs_own_labels_are_not_taken_loosely():
    edges = [
        edge("Service:web", "Service:cart"),
        *(edge("Team:shop", each, "OWNS") for each in ("Service:cart", "Api:cart-v1")),
    ]
    with in_memory(edges=edges, pack="ops") as graph:
        rows = graph.ask("which APIs does shop own").steps[-1].result.rows
    assert [row["name"] for row in rows] == ["cart-v1"]


def test_a_year_is_compared_with_a_date():
    born = {"Ada": date(1988, 12, 31), "Bo": date(1989, 1, 1), "Cy": date(1990, 1, 1)}
    with in_memory([node(f"Person:{name}", birthday=day) for name, day in born.items()]) as graph:
        for when, expected in {"after 1988": {"Bo", "Cy"}, "in 1989": {"Bo"}, "before 1989": {"Ada"}}.items():
            rows = graph.ask(f"which people were born {when}").steps[-1].result.rows
            assert {row["name"] for row in rows} == expected


def test_an_owner_may_be_a_property():
    nodes = [node("Service:cart", owner="orders"), node("Service:web", owner="shop")]
    with in_memory(nodes, [edge("Service:web", "Service:cart")]) as graph:
        assert graph.ask("Who owns cart?").text == "cart has owner orders."


def test_a_value_is_found_in_every_letter_case_that_the_graph_has():
    statuses = {"A-1": "Open", "A-2": "open", "A-3": "Closed"}
    with in_memory([node(f"Order:{name}", status=status) for name, status in statuses.items()]) as graph:
        for question, expected in {"are open": {"A-1", "A-2"}, "are not open": {"A-3"}}.items():
            rows = graph.ask(f"Which orders {question}?").steps[-1].result.rows
            assert {row["name"] for row in rows} == expected


def test_a_word_that_narrows_is_not_taken_for_an_unlike_property():
    edges = [edge("Service:web", "Service:cart", asynchronous=True), edge("Service:ads", "Service:cart")]
    with in_memory(edges=edges) as graph:
        assert graph.ask("Which non-critical services depend on cart?").outcome == "refused"


def test_a_refusal_names_the_pack_that_would_answer():
    with in_memory(edges=[edge("Job:web", "Job:cart")]) as graph:
        assert "--pack ops" in graph.ask("Who should I wake if cart goes down?").text


def test_an_unknown_name_in_a_packs_own_wording_gets_candidates(tmp_path):
    (tmp_path / "pack.yaml").write_text(OWN_PACK)
    edges = [edge("Insect:hoverfly", "Plant:wild sage", "V", season="spring")]
    with in_memory(edges=edges, pack=tmp_path / "pack.yaml") as graph:
        assert "Did you mean wild sage?" in graph.ask("What pollinates sage?").text
