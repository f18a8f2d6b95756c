import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

import hopline
from hopline import HoplineError, Principal
from hopline.engines.embedded.index import index_reader
from hopline.graph.internals import runtime_of
from tests.support.authorization import check_promise
from tests.support.graphs import edge, in_memory, names, node, source, store, write

SHARED_SUPPLIER = (
    [
        node("Order:a1", customer="acme", email="pat@acme.example"),
        node("Order:b1", customer="birch"),
        node("Supplier:steel"),
    ],
    [edge("Supplier:steel", "Order:a1", "SUPPLIES"), edge("Supplier:steel", "Order:b1", "SUPPLIES")],
)
SUPPORT = {
    "nodes": [{"label": "Supplier"}, {"where": {"customer": {"attribute": "customer"}}}],
    "edges": [{}],
    "hide_properties": ["email"],
}


def test_every_read_tool_gives_a_principal_what_the_owner_gets_on_a_pruned_copy():
    outcomes = sum((check_promise(seed, in_memory) for seed in range(24)), Counter())
    # The comparison means little for a tool that refuses every drawn argument.
    for tool in (
        "schema",
        "find",
        "sample",
        "describe",
        "impact",
        "path",
        "follow",
        "explore",
        "rank",
        "clusters",
    ):
        assert outcomes[tool, "answered"] >= 5, tool
    assert outcomes["impact", "unknown_entity"] >= 5


@pytest.mark.parametrize("pull_cost", [1e-9, 1e9], ids=["pulling", "pushing"])
def test_the_promise_holds_in_the_code_for_wide_frontiers(monkeypatch, pull_cost):
    monkeypatch.setattr(index_reader, "_FEW_EDGES", 0)
    monkeypatch.setattr(index_reader, "_PULL_COST", pull_cost)
    outcomes = sum((check_promise(seed, in_memory) for seed in range(6)), Counter())
    assert outcomes["impact", "answered"]


def test_one_role_serves_many_customers_on_one_open_graph():
    graph = in_memory(*SHARED_SUPPLIER, config={"roles": {"support": SUPPORT}})
    for customer, order in (("acme", "a1"), ("birch", "b1")):
        who = Principal(name=customer, role="support", attributes={"customer": customer})
        assert names(graph.call("impact", entity="steel", direction="dependencies", principal=who)) == [order]
    assert graph.call("impact", entity="steel", direction="dependencies").total == 2


@pytest.mark.parametrize(
    "attributes",
    [{}, {"customer": None}, {"customer": ""}, {"customer": [None]}, {"customer": {"ne": "nobody"}}],
)
def test_an_attribute_that_is_missing_or_is_a_test_gives_no_access(attributes):
    graph = in_memory(*SHARED_SUPPLIER, config={"roles": {"support": SUPPORT}})
    with pytest.raises(HoplineError, match="attribute 'customer'"):
        graph.call("schema", principal=Principal(name="x", role="support", attributes=attributes))


@pytest.mark.parametrize("hidden", ["Email", "Order.email"])
def test_a_slip_in_hide_properties_is_an_error_and_not_a_leak(hidden):
    who = Principal(name="x", nodes=[{}], hide_properties=[hidden])
    with pytest.raises(HoplineError, match="Write 'email'"):
        in_memory(*SHARED_SUPPLIER).call("describe", entity="a1", principal=who)
    with_both = in_memory([node("Order:a1", email="shown", **{hidden: "secret"})])
    result = with_both.call("follow", start="a1", properties=["email"], principal=who)
    assert result.rows[0]["email"] == "shown"


def test_no_rules_show_nothing():
    graph = in_memory(*SHARED_SUPPLIER, config={"principals": {"blind": {}, "no-edges": {"nodes": [{}]}}})
    assert graph.call("describe", entity="steel", principal="blind").outcome == "unknown_entity"
    assert graph.call("impact", entity="a1", principal="no-edges").outcome == "not_in_graph"


@pytest.mark.parametrize(
    ("policy", "complaint"),
    [
        ("{node: [{}]}", "node"),
        ("{nodes: [{lable: Order}]}", "lable"),
        ("{nodes: [{label: }]}", "'label' has no value"),
        ("{nodes: [{where: {tier: {below: 2}}}]}", "below"),
        ("{nodes: [{where: {embargo: {lt: now}}}]}", "can't compare embargo with 'now'"),
        ("{hide_properties: [name]}", "name can't be hidden"),
        ("{role: nobody}", "no role 'nobody' for principal 'guest'"),
    ],
)
def test_a_mistaken_policy_is_an_error(tmp_path, policy, complaint):
    (tmp_path / "hopline.yaml").write_text(f"principals:\n  guest: {policy}\n")
    with pytest.raises(HoplineError, match=complaint):
        hopline.connect(tmp_path / "store", config=tmp_path / "hopline.yaml")


@pytest.mark.parametrize("who", ["nobody", ""])
def test_an_unknown_principal_is_an_error(who):
    with pytest.raises(HoplineError, match="no principal"):
        in_memory(*SHARED_SUPPLIER).call("schema", principal=who)


def test_a_principal_has_only_their_tools_and_no_argument_changes_who_they_are():
    policy = {"tools": ["find"], "nodes": [{"label": "Supplier"}]}
    graph = in_memory(*SHARED_SUPPLIER, config={"principals": {"guest": policy}}, principal="guest")
    assert graph.call("impact", entity="steel").message.startswith("You have no tool 'impact'")
    assert runtime_of(graph).toolbox().call("find", {"text": "a1", "principal": None}).outcome == "refused"
    with pytest.raises(HoplineError, match="Only the store's owner may load"):
        graph.load("anything.csv")


def test_a_principals_limits_bound_their_walks():
    chain = [edge(f"s{n + 1}", f"s{n}") for n in range(6)]
    everything = {"nodes": [{}], "edges": [{}]}
    principals = {
        "shallow": everything | {"limits": {"depth": 2}},
        "small": everything | {"limits": {"nodes": 4}},
    }
    graph = in_memory(edges=chain, config={"principals": principals})
    shallow = graph.call("impact", entity="s0", depth=9, principal="shallow")
    assert (shallow.total, shallow.reason) == (2, "depth_limit")
    assert graph.call("path", source="s0", target="s3", principal="shallow").rows == []
    small = graph.call("impact", entity="s0", depth=9, principal="small")
    assert (small.total, small.total_exact, small.reason) == (3, False, "node_limit")


def test_concurrent_calls_across_tenants_and_principals_never_mix(tmp_path):
    tenants, customers = ("north", "North", "south"), ("acme", "birch")
    for tenant in tenants:
        orders = [node(f"Order:{tenant}.{customer}", customer=customer) for customer in customers]
        supplied = [edge(f"Order:{order.key}", "Supplier:steel") for order in orders]
        store(tmp_path, orders, supplied, tenant=tenant).close()

    def ask(case):
        tenant, customer = case
        who = Principal(name=customer, role="support", tenant=tenant, attributes={"customer": customer})
        return names(graph.call("impact", entity="steel", principal=who))

    cases = [(tenant, customer) for tenant in tenants for customer in customers] * 40
    with (
        hopline.connect(tmp_path, config={"roles": {"support": SUPPORT}}) as graph,
        ThreadPoolExecutor(8) as pool,
    ):
        assert list(pool.map(ask, cases)) == [[f"{tenant}.{customer}"] for tenant, customer in cases]


def test_a_principal_cannot_be_pointed_at_another_tenant(tmp_path):
    with pytest.raises(HoplineError, match="may not use tenant 'south'"):
        hopline.connect(
            tmp_path, {"principals": {"pat": {"tenant": "north"}}}, tenant="south", principal="pat"
        )


@pytest.mark.parametrize("tenant", ["", "..", "../x", "a/b", "a b", "a\n", "é", "x" * 64, "-a", "*"])
def test_an_unsafe_tenant_name_is_refused(tmp_path, tenant):
    with pytest.raises(HoplineError, match="can't name a tenant"):
        hopline.connect(tmp_path, tenant=tenant)


def test_hundreds_of_tenants_work_in_one_process(tmp_path):
    with hopline.connect(tmp_path) as graph:
        write(graph, source([edge("web", "db")]))
        for number in range(200):
            shutil.copytree(tmp_path / "tenant-default", tmp_path / f"tenant-t{number}")
        totals = [
            runtime_of(graph).toolbox(tenant=f"t{n % 200}").call("impact", {"entity": "db"}).total
            for n in range(400)
        ]
    assert totals == [1] * 400
