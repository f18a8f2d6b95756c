from hopline.graph.internals import runtime_of
from hopline.tools.cypher import QueryExample, cypher_guide
from tests.support.cypher import assert_every_example_runs


def test_the_guide_has_directions_samples_notes_and_the_nearest_example(graph):
    guide = cypher_guide(runtime_of(graph).toolbox().view(), "Which team owns the most services?")
    assert "(:Team)-[:OWNS]->(:Service)" in guide
    assert "(:Team {name: text like 'Storefront', tier: text like 'gold'})" in guide
    assert "* SHORTEST" in guide
    assert "Examples:\nQ: How many Team OWNS each Service, and which has the most?" in guide


def test_every_generated_example_runs(graph):
    assert_every_example_runs(graph)


def test_a_packs_example_is_shown_only_if_it_is_near_and_runs_here(graph):
    examples = [
        QueryExample("Gold teams, in another dialect", "MATCH (t:Team) RETURN t{.*}"),
        QueryExample("Gold teams, on another graph", "MATCH (t:Squad) RETURN t"),
        QueryExample("Latest order", "MATCH (o:Order) RETURN max(o.at)"),
        QueryExample(
            "Which teams are gold, of all that there are?", "MATCH (t:Team {tier: 'gold'}) RETURN t"
        ),
    ]
    guide = cypher_guide(runtime_of(graph).toolbox().view(), "gold teams", examples)
    assert [example.query in guide for example in examples] == [False, False, False, True]
