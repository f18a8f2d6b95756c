"""The ops tools answer about services, whatever plumbing lies between them, and say what they can't see."""

import random
from dataclasses import replace

import pytest

import hopline
from hopline.core.batches import Source, batched
from hopline.graph.internals import runtime_of
from tests.support.estates import NOW, Estate
from tests.support.graphs import edge, in_memory, names, node, source, write

CLUSTER = [
    edge("Ingress:portal", "KubernetesService:svc/portal"),
    edge("KubernetesService:svc/portal", "portal"),
    edge("portal", "KubernetesService:svc/billing", inferred=True),
    edge("KubernetesService:svc/billing", "billing"),
    edge("billing", "KubernetesService:svc/db"),
    edge("KubernetesService:svc/db", "db"),
    edge("billing", "Secret:token"),
    edge("mailer", "Secret:token"),
    edge("Team:money", "billing", "OWNS"),
]


def said(graph, tool, **arguments):
    return runtime_of(graph).toolbox().sentence(graph.call(tool, **arguments))


def plumbed(estate):
    """The same estate, with none, one or two pieces of plumbing along each dependency."""
    chance, (nodes, edges) = random.Random(0), estate.facts
    more = []
    for number, fact in enumerate(edges):
        labels = ["KubernetesService", "Ingress"][: chance.randrange(3)]
        if fact.type != "DEPENDS_ON" or fact.source == fact.target or not labels:
            more.append(fact)
            continue
        stops = [f"{label}:p{number}" for label in labels] + [":".join(fact.target)]
        more.append(edge(":".join(fact.source), stops[0], **fact.properties))
        more += map(edge, stops, stops[1:])
    more += [edge(each, "ConfigMap:shared") for each in estate.services[::2]]
    return in_memory(nodes, more, pack="ops")


@pytest.mark.parametrize("seed", range(3))
def test_plumbing_changes_no_answer_but_for_its_evidence(seed):
    estate = Estate(seed)
    graph = plumbed(estate)

    def essence(result):
        rows = [{k: v for k, v in row.items() if k not in ("path", "also")} for row in result.rows]
        return rows, result.total, result.reason

    calls = [("load_bearing", {}), ("single_points_of_failure", {})]
    for one, other in zip(estate.services, estate.services[5:], strict=False):
        calls += [
            ("blast_radius", {"entity": one, "depth": 2}),
            ("who_to_wake", {"entity": one, "depth": 2, "at": NOW}),
            ("recent_changes", {"entity": one, "depth": 2, "at": NOW}),
            ("single_points_of_failure", {"entity": one}),
            ("path_between", {"source": one, "target": other, "by": "hops", "count": 3}),
        ]
        if estate.dependencies(one, 16).keys() & estate.dependencies(other, 16).keys():
            calls.append(("common_cause", {"entities": [one, other], "at": NOW}))
    for tool, arguments in calls:
        assert essence(graph.call(tool, **arguments)) == essence(estate.graph.call(tool, **arguments)), tool


def test_each_engine_crosses_plumbing_and_resolves_aliases(engine_url):
    nodes = [node("db", aliases=["Main_DB", "svc/db", "billing"]), node("Package:portal")]
    with hopline.connect(engine_url, pack="ops") as graph:
        write(graph, source([*nodes, *CLUSTER]))
        result = graph.call("blast_radius", entity="main-db")
        assert [(row["name"], row["hops"]) for row in result.rows] == [("billing", 1), ("portal", 2)]
        assert [hop["target"] for hop in result.rows[1]["path"]] == ["svc/billing", "billing", "svc/db", "db"]
        assert runtime_of(graph).toolbox().sentence(result) == (
            "2 services depend on db within 2 hops: billing and portal. Owner: money. No owner is recorded for "
            "1 of them. Traffic from outside is affected too, through Ingress portal."
        )
        assert names(graph.call("single_points_of_failure")) == ["billing"]
        assert "svc/db" in names(graph.call("impact", entity="db"))
        for text, meant in (
            ("billing", "Service:billing"),
            ("svc/db", "Service:db"),
            ("portal", "Service:portal"),
            ("Ingress:portal", "Ingress:portal"),
        ):
            assert graph.call("describe", entity=text).values["entity"]["id"] == meant


def test_an_alias_that_is_shared_is_ambiguous_and_a_hidden_one_is_unknown():
    nodes = [node("a", aliases=["redis", "cache"]), node("b", aliases=["redis"])]
    config = {"principals": {"guest": {"nodes": [{}], "edges": [{}], "hide_properties": ["aliases"]}}}
    graph = in_memory(nodes, config=config)
    assert [each.name for each in graph.call("describe", entity="redis").candidates] == ["a", "b"]
    assert names(graph.call("find", text="cache")) == ["a"]
    assert (
        runtime_of(graph).toolbox("guest").call("describe", {"entity": "cache"}).outcome == "unknown_entity"
    )


def test_plumbing_is_shown_to_whoever_asks_about_it():
    graph = in_memory(edges=CLUSTER, pack="ops")
    assert names(graph.call("blast_radius", entity="token")) == ["billing", "mailer", "portal", "portal"]
    assert names(graph.call("blast_radius", entity="db", label="Ingress")) == ["portal"]
    assert names(graph.call("common_cause", entities=["billing", "mailer"])) == ["token"]
    assert names(graph.call("common_cause", entities=["billing", "portal"])) == ["billing", "db"]
    assert said(graph, "path_between", source="db", target="portal") == (
        "portal depends on db: portal → billing → db (2 hops, inferred)."
    )


def test_a_change_to_a_library_reaches_what_is_built_from_it_but_telemetry_carries_nothing():
    edges = [
        edge("api", "Library:common", "BUILT_FROM"),
        edge("web", "api"),
        edge("api", "jaeger", "OBSERVED_BY"),
    ]
    graph = in_memory(edges=edges, pack="ops")
    assert names(graph.call("blast_radius", entity="common")) == ["api", "web"]
    assert names(graph.call("blast_radius", entity="jaeger")) == []


def test_people_and_commits_are_never_dependants():
    edges = [edge("Person:pat", "billing", "WORKED_ON"), edge("Change:c1", "billing", "TOUCHED")]
    answer = in_memory(edges=edges, pack="ops").ask("What breaks if billing goes down?")
    assert (answer.outcome, "has no dependencies" in answer.text) == ("not_in_graph", True)
    with_own_relation = in_memory(edges=[*edges, edge("web", "billing", "CALLS")], pack="ops")
    assert names(with_own_relation.call("impact", entity="billing")) == ["web"]


def test_a_thin_graph_says_so_and_a_full_one_does_not():
    alone = [edge(f"KubernetesService:svc/s{n}", f"s{n}") for n in range(4)]
    thin = in_memory(edges=[edge("web", "db"), *alone], pack="ops")
    for tool in ("blast_radius", "impact"):
        assert "thin: 4 of its 6 services have no known dependency" in said(thin, tool, entity="db")
    assert "is thin" not in said(in_memory(edges=CLUSTER, pack="ops"), "blast_radius", entity="db")


def test_an_answer_says_when_inference_would_add_more_but_not_to_a_caller_with_rules(tmp_path):
    config = {"principals": {"guest": {"nodes": [{"label": "Service"}], "edges": [{}]}}}
    with hopline.connect(tmp_path, pack="ops", config=config) as graph:
        write(graph, Source("compose.yaml", "compose", batched([edge("web", "db")]), {"inferable": 3}))
        assert "--infer, the same files would give 3 more" in graph.call("blast_radius", entity="db").message
        assert runtime_of(graph).toolbox("guest").call("blast_radius", {"entity": "db"}).message is None


def test_with_no_rota_the_owners_are_named_with_ways_to_reach_them():
    nodes = [node("Person:ana", email="ana@example.com"), node("Team:web", channel="#web")]
    more = [edge("Team:web", "portal", "OWNS"), edge("Person:ana", "Team:money", "MEMBER_OF")]
    graph = in_memory(nodes, CLUSTER + more, pack="ops")
    result = graph.call("who_to_wake", entity="db")
    assert [(row["name"], row["owns"]) for row in result.rows] == [
        ("money", ["billing"]),
        ("web", ["portal"]),
    ]
    assert "nobody_on_call" not in result.values
    assert runtime_of(graph).toolbox().sentence(result) == (
        "The graph has no rota, so here are the owners of db and the 2 services that depend on it: money (owns "
        "billing; try ana at ana@example.com) and web at #web (owns portal). No owner is recorded for db."
    )


def test_a_team_with_nobody_on_call_falls_to_its_nearest_child_teams():
    edges = [
        edge("Team:platform", "db", "OWNS"),
        edge("Team:storage", "Team:platform", "PART_OF"),
        edge("Team:platform", "Team:storage", "PART_OF"),
        edge("Team:disks", "Team:storage", "PART_OF"),
        edge("Team:tapes", "Team:disks", "PART_OF"),
        edge("Person:ana", "Team:disks", "ONCALL_FOR"),
        edge("Person:bo", "Team:tapes", "ONCALL_FOR"),
    ]
    result = in_memory([node("Team:disks", channel="#disks")], edges, pack="ops").call(
        "who_to_wake", entity="db"
    )
    [row] = result.rows
    assert (row["name"], row["on_call_for"], row["covers"]) == ("ana", ["disks"], ["db"])
    assert [hop["target"] for hop in row["path"]] == ["disks", "storage", "platform", "db"]
    assert (row["team_channel"], result.values["nobody_on_call"]) == ("#disks", [])


@pytest.mark.parametrize("about", [{}, {"entity": "data-team"}])
def test_what_a_team_owns_is_worked_out_whatever_was_asked_about(about):
    values = hopline.connect("demo:ops").call("who_to_wake", **about).values
    [team] = values["nobody_on_call"]
    assert team["owns"] == ["analytics", "clickhouse", "fraud-check", "recommendations"]
    assert team["contacts"][0] == {"name": "Kavya Nair", "email": "kavya@shop.example"}
    assert values["unowned"] == ([] if about else ["email-relay"])


def test_bots_come_last_among_those_who_know():
    commits = {"dependabot[bot]": 90, "Mend Renovate": 80, "Abbot": 3, "Lee": 7}
    edges = [edge(f"Person:{name}", "db", "WORKED_ON", commits=count) for name, count in commits.items()]
    assert said(in_memory(edges=edges, pack="ops"), "who_knows", entity="db") == (
        "2 people worked on db, most commits first: Lee and Abbot. Bots come last: dependabot[bot] and Mend Renovate."
    )


def test_why_gives_the_direct_edge_and_a_call_count_is_no_cost():
    weighted = [edge("web", "db", weight=900), edge("web", "api", weight=1), edge("api", "db", weight=1)]
    traced = [replace(each, properties={**each.properties, "calls": 1}) for each in weighted]
    costs = in_memory(edges=weighted, pack="ops")
    assert costs.call("path_between", source="web", target="db").rows[0]["hops"] == 2
    assert costs.call("path_between", source="web", target="db", by="hops").rows[0]["hops"] == 1
    assert (
        in_memory(edges=traced, pack="ops").call("path_between", source="web", target="db").rows[0]["hops"]
        == 1
    )


def test_since_and_until_replace_the_window():
    graph = hopline.connect("demo:ops")
    assert names(graph.call("recent_changes", since="now-60h", until="now-1d")) == ["9e6c4f0", "5ac7b39"]
    assert names(graph.call("recent_changes", until="now-8d")) == ["28f4e9b", "d03c81e"]
    assert names(graph.call("past_incidents", since="now-80d", until="now-30d")) == ["INC-2051", "INC-2019"]
