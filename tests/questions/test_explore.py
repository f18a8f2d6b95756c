import numpy as np
import pytest

from tests.support.graphs import edge, in_memory, node
from tests.support.questions import facts, graph_called
from tests.support.random_graphs import id_of, random_graph


def explore(graph, entity, question="", **arguments):
    return graph_called(graph).call("explore", entity=entity, question=question, **arguments)


def ends_by_brute_force(edges, plan):
    at = {plan["start"]}
    for step in plan["steps"]:
        pairs = [
            (":".join(each.source), ":".join(each.target)) for each in edges if each.type == step["relation"]
        ]
        pairs = pairs if step["direction"] == "out" else [pair[::-1] for pair in pairs]
        at = {far for near, far in pairs if near in at}
    return at


@pytest.mark.parametrize("seed", range(6))
def test_each_sequence_exists_and_its_plan_reproduces_it(seed):
    nodes, edges = random_graph(seed, size=25, density=3)
    stored = {(":".join(each.source), each.type, ":".join(each.target)) for each in edges}
    with in_memory(nodes, edges) as graph:
        rows = [
            row for start in nodes[:3] for row in graph.call("explore", entity=id_of(start), limit=100).rows
        ]
        assert rows
        for row in rows:
            expected = ends_by_brute_force(edges, row["plan"])
            assert row["count"] == len(expected) == graph.call("follow", **row["plan"]).total > 0
            for end in row["ends"]:
                assert end["id"] in expected
                assert [hop["type"] for hop in end["path"]] == [
                    step["relation"] for step in row["plan"]["steps"]
                ]
                assert {(hop["source_id"], hop["type"], hop["target_id"]) for hop in end["path"]} <= stored


def test_the_questions_words_rank_the_sequences():
    [best] = explore(
        "football", "Ada Moreau", "Who coaches the club that Ada Moreau plays for?", limit=1
    ).rows
    assert best["sequence"] == "Ada Moreau -[plays_for]-> Club <-[coaches]- Coach"
    assert [end["name"] for end in best["ends"]] == ["Greta Holm"]


def test_the_question_need_not_name_the_entity():
    assert explore("football", "Ada Moreau", "which league?").rows[0]["ends"][0]["name"] == "Atlantic League"


def test_a_sequence_along_dependencies_counts_as_follow_does():
    [best] = explore("shop", "flagd", "what breaks if flagd goes down", limit=1).rows
    assert best["count"] == graph_called("shop").call("follow", **best["plan"]).total == 6


def test_what_only_the_schema_allows_is_left_out():
    assert [
        row["sequence"] for row in explore("films", "Rosa Marin", "what did she direct", depth=1).rows
    ] == ["Rosa Marin -[ACTED_IN]-> Movie"]


def test_an_entity_with_no_edges_is_a_gap():
    with in_memory([node("alone")], [edge("a", "b")]) as graph:
        assert graph.call("explore", entity="alone").outcome == "not_in_graph"


def test_the_node_budget_is_reported():
    with in_memory(*facts("football"), config={"limits": {"nodes": 3}}) as graph:
        result = graph.call("explore", entity="Harbour United")
    assert (result.reason, result.total_exact) == ("node_limit", False)


def test_embeddings_rank_where_no_word_matches(monkeypatch):
    def embed(texts, model):
        return np.array(
            [[1, 0] if "gaffer" in text or "coach" in text else [0, 1] for text in texts], np.float32
        )

    monkeypatch.setattr("hopline.traversal.embeddings.embed", embed)
    firsts = []
    for config in ({}, {"embeddings": "scripted"}):
        with in_memory(*facts("football"), config=config) as graph:
            firsts.append(
                graph.call("explore", entity="Harbour United", question="who is the gaffer").rows[0]
            )
    assert ["Coach" in row["sequence"] for row in firsts] == [False, True]


def test_on_bare_triples_the_edges_settle_the_reading_and_other_sequences_are_still_listed():
    best, *others = explore("cup", "Jens_HOLT", "in which country is the club that he plays for").rows
    assert [step["relation"] for step in best["plan"]["steps"]] == ["plays_in_club", "is_in_country"]
    assert [end["name"] for end in best["ends"]] == ["Portugal"]
    assert others
    assert "is_aged" in str(explore("cup", "Jens_HOLT", depth=1).rows)
