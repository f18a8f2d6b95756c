"""Questions about a graph of services: short names, narrowed lists, briefings and the past."""

import random
from datetime import UTC, datetime, timedelta

import networkx as nx
import pytest

import hopline
from tests.support.graphs import edge, in_memory, node
from tests.support.questions import ask

NAMES = [
    "ts-order-service",
    "ts-order-mongo",
    "ts-seat-service",
    "ts-user-service",
    "ts-price-service",
    "api-gateway",
]


def found(answer):
    assert answer.outcome in ("answered", "not_in_graph"), answer.text
    return {row["name"] for row in answer.steps[-1].result.rows}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("the order service", 0),
        ("order mongo", 1),
        ("seats", 2),
        ("userservice", 3),
        ("the gateway", 5),
        ("mongo", None),
    ],
)
def test_a_short_name_leaves_off_only_what_says_nothing(typed, meant):
    with in_memory(edges=[edge("web", name) for name in NAMES]) as graph:
        answer = graph.ask(f"what breaks if {typed} goes down")
    if meant is None:
        assert answer.outcome == "unknown_entity"
    else:
        assert answer.steps[-1].arguments["entity"] == NAMES[meant]
        assert f"to mean {NAMES[meant]}." in answer.text


@pytest.mark.parametrize("seed", range(3))
def test_narrowed_lists_agree_with_networkx(seed):
    chance = random.Random(seed)
    pairs = [
        (f"s{far}x", f"s{near}x") for far in range(1, 16) for near in chance.sample(range(far), min(far, 2))
    ]
    whole = nx.DiGraph(pairs)
    tiers = {name: chance.randint(1, 2) for name in sorted(whole)}
    above, first_tier = nx.ancestors(whole, "s3x"), {name for name in whole if tiers[name] == 1}
    expected = {
        "which tier 1 services depend on s3x": above & first_tier,
        "what breaks if s3x dies, apart from s9x": above - {"s9x"},
        "what depends on s3x only indirectly": above - set(whole.predecessors("s3x")),
        "what needs both s3x and s4x": above & nx.ancestors(whole, "s4x"),
        "what is unaffected if s3x goes down": set(whole) - above - {"s3x"},
        "what does s15x need, except s0x": nx.descendants(whole, "s15x") - {"s0x"},
        "which services does nobody call": {name for name in whole if not whole.in_degree(name)},
        "which services have no dependencies": {"s0x"},
    }
    with in_memory(
        [node(name, tier=tier) for name, tier in tiers.items()], [edge(*each) for each in pairs]
    ) as graph:
        assert {question: found(graph.ask(question)) for question in expected} == expected


def test_a_report_of_an_outage_gets_one_briefing():
    answer = ask("demo:ops", "kafka is down")
    assert [step.tool for step in answer.steps] == ["blast_radius", "who_to_wake", "recent_changes"]
    assert len(answer.text.splitlines()) == 3


def test_why_gives_the_direct_edge_however_heavy():
    edges = [edge("web", "db", weight=900), edge("web", "cart", weight=1), edge("cart", "db", weight=1)]
    with in_memory(edges=edges, pack="ops") as graph:
        [row] = graph.ask("Why does web depend on db?").steps[-1].result.rows
    assert row["hops"] == 1


def test_the_shortest_path_follows_the_arrows():
    [row] = ask("air", "shortest path from AUS to WLG").steps[-1].result.rows
    assert [hop["target"] for hop in row["path"]] == ["IAH", "AKL", "WLG"]


def test_the_past_is_read_from_the_version_of_that_time(tmp_path, clock):
    calls, start = tmp_path / "calls.csv", datetime(2026, 3, 1, tzinfo=UTC)
    with hopline.connect(tmp_path / "store") as graph:
        for days, text in ((0, "cart,redis\n"), (18, "cart,redis\nsearch,redis\n")):
            clock.move_to(start + timedelta(days=days))
            calls.write_text(f"source,target\n{text}")
            graph.load(calls)
        clock.shift(timedelta(days=2))
        assert found(graph.ask("What depends on redis?")) == {"cart", "search"}
        assert found(graph.ask("What depended on redis last week?")) == {"cart"}
        assert found(graph.ask("What needs redis as of 2026-03-05?")) == {"cart"}
        assert graph.ask("What depended on redis in January?").outcome == "refused"
        rows = graph.ask("What was added since last week?").steps[-1].result.rows
    assert [(row["change"], row["kind"]) for row in rows] == [("added", "node"), ("added", "edge")]


def test_a_time_before_the_first_load_still_shows_what_was_removed(tmp_path):
    calls = tmp_path / "calls.csv"
    with hopline.connect(tmp_path / "store") as graph:
        for text in ("cart,redis\nmailer,redis\nweb,mailer\n", "cart,redis\nweb,mailer\n"):
            calls.write_text(f"source,target\n{text}")
            graph.load(calls)
        answer = graph.ask("Which dependencies were removed in the last hour?")
        assert [(row["change"], row["source"]) for row in answer.steps[-1].result.rows] == [
            ("removed", "mailer")
        ]
        assert graph.call("graph_changes", since=0).values["added"] == {"nodes": 4, "edges": 2}
