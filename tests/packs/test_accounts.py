import json
from collections import Counter
from datetime import UTC, datetime

import pytest

import hopline
from hopline.core.values import to_json
from hopline.graph.internals import runtime_of
from hopline.tools.model_text import render
from tests.support.demos import Demo
from tests.support.graphs import edge, in_memory, node

DEMO = Demo("accounts")
FOUR_RELATIONS = ("RAISED", "ESCALATED_TO", "PLACED", "MANAGED_BY")


def age(day):
    return (datetime.now(UTC).date() - day).days


@pytest.mark.parametrize("account", DEMO.keys("Account"))
def test_health_is_computed_over_all_of_an_accounts_records(account):
    tickets, orders = (DEMO.targets(account, relation) for relation in ("RAISED", "PLACED"))
    open_ages = [age(DEMO[ticket]["opened"]) for ticket in tickets if DEMO[ticket]["status"] == "open"]
    escalated = {e.source.key: e.properties["at"] for e in DEMO.of("ESCALATED_TO") if e.source.key in tickets}
    this_year, last_year = (
        sum(DEMO[order]["amount"] for order in orders if age(DEMO[order]["placed"]) // 365 == years)
        for years in (0, 1)
    )
    [managed] = [e for e in DEMO.of("MANAGED_BY") if e.source.key == account]
    expected = {
        "open_tickets": len(open_ages),
        "oldest_open_days": max(open_ages, default=None),
        "escalations_90d": sum(age(day) <= 90 for day in escalated.values()),
        "order_volume": this_year,
        "order_volume_previous": last_year,
        "order_volume_change_pct": round(100 * (this_year / last_year - 1), 1) if last_year else None,
        "days_to_renewal": -age(DEMO[account]["renewal"]),
        "days_since_owner_changed": age(managed.properties["since"]),
        "owner": managed.target.key,
    }
    result = DEMO.graph.call("get_account_health", account=account)
    assert {name: result.values[name] for name in expected} == expected
    assert [row["name"] for row in result.rows] == sorted(escalated, key=escalated.get, reverse=True)[:3]
    assert (result.outcome, result.truncated) == ("answered", False)


def test_health_is_at_most_a_twentieth_of_the_subgraph_that_it_sums_up():
    tickets, orders = (DEMO.targets("acme", relation) for relation in ("RAISED", "PLACED"))
    assert (len(tickets), len(orders)) == (20, 60)
    edges = [
        e for relation in FOUR_RELATIONS for e in DEMO.of(relation) if e.source.key in {"acme", *tickets}
    ]

    def named(end):
        return {
            "id": f"{end.label}:{end.key}",
            "name": DEMO[end.key].get("name", end.key),
            "label": end.label,
        }

    def hop(each):
        source, target = named(each.source), named(each.target)
        ends = {
            "source": source["name"],
            "target": target["name"],
            "source_id": source["id"],
            "target_id": target["id"],
        }
        return ends | {"type": each.type, "properties": each.properties}

    ends = {end for each in edges for end in (each.source, each.target)}
    subgraph = {
        "nodes": [named(end) | {"properties": DEMO[end.key]} for end in ends],
        "edges": list(map(hop, edges)),
    }
    size = len(json.dumps(to_json(subgraph), separators=(",", ":")))
    result = DEMO.graph.call("get_account_health", account="acme")
    assert 20 * len(render(result).text) <= size
    assert 20 * len(result.model_dump_json()) <= size


def test_health_stops_at_500_nodes_and_says_that_its_counts_are_lower_bounds():
    tickets = [node(f"Ticket:T{n}", status="open") for n in range(600)]
    raised = [edge("Account:big", f"Ticket:T{n}", "RAISED") for n in range(600)]
    graph = in_memory(tickets, raised, pack="accounts")
    result = graph.call("get_account_health", account="big")
    assert (result.reason, result.values["open_tickets"]) == ("node_limit", 499)
    assert "at least 499 open tickets" in runtime_of(graph).toolbox().sentence(result)


def test_the_lists_of_accounts_and_tickets():
    assert DEMO.names("open_tickets", account="initech") == ["T-203", "T-204", "T-205"]
    assert DEMO.names("upcoming_renewals", window="60d") == ["Initech", "Acme"]
    assert DEMO.names("at_risk_accounts") == ["Initech", "Acme", "Hooli"]
    at_risk = [
        ticket for account in ("acme", "initech", "hooli") for ticket in DEMO.targets(account, "RAISED")
    ]
    topics = [topic for ticket in at_risk for topic in DEMO.targets(ticket, "ABOUT")]
    rows = DEMO.graph.call("risk_themes").rows
    assert [(row["name"], row["tickets"]) for row in rows] == Counter(topics).most_common()


def test_a_customer_learns_nothing_of_another_through_their_shared_supplier():
    policy = {
        "nodes": [{"label": "Supplier"}, {"where": {"customer": "acme"}}],
        "edges": [{"type": "SUPPLIES"}, {"type": "PLACED", "where": {"confidential": False}}],
    }
    with hopline.connect("demo:accounts", {"principals": {"acme": policy}}) as graph:
        owner, customer = (
            graph.call("impact", entity="norrland", label="Account", principal=who) for who in (None, "acme")
        )
        whole, seen = (
            graph.call("get_account_health", account="acme", principal=who) for who in (None, "acme")
        )
    assert ([row["name"] for row in owner.rows], [row["name"] for row in customer.rows]) == (
        ["Acme", "Globex"],
        ["Acme"],
    )
    assert whole.values["order_volume"] - seen.values["order_volume"] == DEMO["O-1060"]["amount"]


def test_a_figure_that_the_graph_has_no_data_for_is_unknown_and_not_zero():
    edges = [edge("Account:acme", "Ticket:t1", "RAISED")]
    graph = in_memory([node("Ticket:t1", status="closed")], edges, pack="accounts")
    result = graph.call("get_account_health", account="acme")
    assert [result.values[name] for name in ("open_tickets", "escalations_90d", "order_volume")] == [
        0,
        None,
        None,
    ]
    assert "Its orders came to unknown" in runtime_of(graph).toolbox().sentence(result)
