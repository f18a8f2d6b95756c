from datetime import date, timedelta

import networkx as nx
import pytest

import hopline
from hopline.graph.internals import runtime_of
from hopline.traversal.algorithms import reach
from tests.support.demos import Demo
from tests.support.estates import NOW, TIERS, Estate
from tests.support.graphs import edge, in_memory, node
from tests.support.random_graphs import stops_of


@pytest.fixture(scope="module", params=range(6))
def estate(request):
    return Estate(request.param)


def short(ids):
    return sorted(each.partition(":")[2] for each in ids)


def test_blast_radius_is_impact_with_tiers_and_owners(estate):
    for service in estate.services:
        arguments = {"entity": service, "depth": 3, "limit": 3}
        blast, impact = (estate.graph.call(tool, **arguments) for tool in ("blast_radius", "impact"))
        bounds = {"outcome", "total", "total_exact", "reason", "hint", "message"}
        assert blast.model_dump(include=bounds) == impact.model_dump(include=bounds)
        for row, plain in zip(blast.rows, impact.rows, strict=True):
            tier = estate.tiers[row["id"]]
            assert row == plain | {
                "tier": tier,
                "critical": TIERS.get(tier),
                "owners": short(estate.into(row["id"], "Team")),
            }
        if affected := estate.dependants(service, 3).keys() - {service}:
            owners = [estate.into(each, "Team") for each in affected]
            assert sorted(blast.values["critical"]) == short(
                each for each in affected if TIERS.get(estate.tiers[each])
            )
            assert blast.values["owners"] == short(set().union(*owners))
            assert blast.values["unowned_count"] == owners.count(set())


def test_who_to_wake_covers_the_whole_radius_and_names_the_gaps(estate):
    on_call = [(person, team) for person, team, start in estate.shifts if start <= 0 < start + 8]
    for service in estate.services:
        radius, teams, people = estate.dependants(service, 2), {}, {}
        for each, hops in radius.items():
            for team in estate.into(each, "Team"):
                teams[team] = min(teams.get(team, 99), hops + 1)
        for person, team in on_call:
            if team in teams:
                people[person] = min(people.get(person, 99), teams[team] + 1)
        result = estate.graph.call("who_to_wake", entity=service, depth=2, at=NOW)
        assert [(row["hops"], row["id"]) for row in result.rows] == sorted(
            (n, who) for who, n in people.items()
        )
        assert result.outcome == ("answered" if people else "not_in_graph")
        for row in result.rows:
            stops = stops_of(row["path"], row["id"], estate.everything)
            assert (tuple(stops[:2]) in on_call, stops[-1]) == (True, service)
            assert row["on_call_for"] == short(
                {team for who, team in on_call if who == row["id"] and team in teams}
            )
        uncovered = short(teams.keys() - {team for _, team in on_call})
        assert [team["name"] for team in result.values["nobody_on_call"]] == uncovered
        assert all(team in runtime_of(estate.graph).toolbox().sentence(result) for team in uncovered)
        assert sorted(result.values["unowned"]) == short(
            each for each in radius if not estate.into(each, "Team")
        )


def test_recent_changes_are_those_in_the_window_newest_first(estate):
    def newest_first(changes):
        return sorted(
            (each for each in changes if -24 <= estate.changes[each] <= 0),
            key=lambda c: (-estate.changes[c], c),
        )

    assert [row["id"] for row in estate.graph.call("recent_changes", at=NOW).rows] == newest_first(
        estate.changes
    )
    for service in estate.services:
        near = estate.dependencies(service, 4)
        result = estate.graph.call("recent_changes", entity=service, at=NOW)
        assert [row["id"] for row in result.rows] == newest_first(
            {c for each in near for c in estate.into(each, "Change")}
        )
        for row in result.rows:
            touched = near.keys() & estate.everything[row["id"]]
            assert stops_of(row["path"], service, estate.everything)[-1] == row["id"]
            assert (row["hops"], row["touched"]) == (1 + min(map(near.get, touched)), short(touched))
            assert row["minutes_ago"] == -60 * estate.changes[row["id"]]


def test_common_cause_is_what_most_share_nearest_and_most_recently_changed_first(estate):
    for failing in zip(estate.services, estate.services[3:], estate.services[7:], strict=False):
        near = [estate.dependencies(each, 16) for each in failing]
        hops = {each: [one[each] for one in near if each in one] for each in estate.services}
        most = max(2, *map(len, hops.values()))

        def order(service, hops=hops):
            ages = [
                -estate.changes[each] for each in estate.into(service, "Change") if estate.changes[each] <= 0
            ]
            return max(hops[service]), min(ages, default=999), sum(hops[service]), service.partition(":")[2]

        result = estate.graph.call("common_cause", entities=list(failing), at=NOW)
        assert [row["id"] for row in result.rows] == sorted(
            (s for s in hops if len(hops[s]) == most), key=order
        )
        for row in result.rows:
            paths = [row["path"], *row["also"]]
            assert sorted(map(len, paths)) == sorted(filter(None, hops[row["id"]]))
            assert all(stops_of(path, path[0]["source_id"], estate.needs)[-1] == row["id"] for path in paths)
            assert row.get("last_change", {}).get("minutes_ago", 999 * 60) == 60 * order(row["id"])[1]


def test_path_between_follows_dependencies_either_way_round_and_nothing_else(estate):
    def weight(one, other, parallel):
        return min(1 if each["weight"] is None else each["weight"] for each in parallel.values())

    lightest = dict(nx.all_pairs_dijkstra_path_length(estate.needs, weight=weight))
    for source, target in zip(estate.services, estate.services[1:], strict=False):
        expected = lightest[source].get(target, lightest[target].get(source))
        result = estate.graph.call("path_between", source=source, target=target)
        assert [row["weight"] for row in result.rows] == ([] if expected is None else [expected])
        assert all(stops_of(row["path"], source, estate.needs)[-1] == target for row in result.rows)


@pytest.mark.parametrize("depth", [2, 16])
def test_load_bearing_counts_dependants(depth):
    estate = Estate(1, size=90)
    counts = {
        each: (len(estate.dependants(each, depth)) - 1, len(estate.dependants(each, 1)) - 1)
        for each in estate.services
    }
    expected = sorted((-total, -direct, each) for each, (total, direct) in counts.items() if total)
    result = estate.graph.call("load_bearing", depth=depth, limit=1000)
    assert [(-row["dependents"], -row["direct"], row["id"]) for row in result.rows] == expected
    goes_further = any(len(estate.dependants(each, depth + 1)) - 1 > counts[each][0] for each in counts)
    assert result.reason == ("depth_limit" if goes_further else None)


def test_load_bearing_says_when_it_is_an_estimate(monkeypatch):
    monkeypatch.setattr(reach, "_STEPS_A_SECOND", 1)
    graph = in_memory(edges=[edge(f"s{n}", "big" if n % 4 else "small") for n in range(400)], pack="ops")
    result = graph.call("load_bearing")
    assert [row["name"] for row in result.rows] == ["big", "small"]
    assert result.rows[0]["dependents"] == pytest.approx(300, rel=0.2)
    assert "Estimated from 64 of the 400" in runtime_of(graph).toolbox().sentence(result)


def test_single_points_of_failure_are_what_removing_each_service_shows(estate):
    needs = estate.needs

    def cut_off(starts):
        def reached(graph):
            return set().union(*(nx.descendants(graph, start) for start in starts)) - starts

        lost = {
            each: reached(needs) - reached(nx.restricted_view(needs, [each], [])) - {each}
            for each in reached(needs)
        }
        return {each: others for each, others in lost.items() if others}

    def found(**arguments):
        return {
            row["id"]: row["cuts_off"]
            for row in estate.graph.call("single_points_of_failure", **arguments).rows
        }

    entries = {each for each in needs if nx.ancestors(needs, each) <= nx.descendants(needs, each)}
    assert found() == {each: len(others) for each, others in cut_off(entries).items()}
    for service, target in zip(estate.services[:8], estate.services[8:], strict=True):
        expected = cut_off({service})
        assert found(entity=service) == {each: len(others) for each, others in expected.items()}
        assert found(entity=service, target=target).keys() == {
            each for each in expected if target in expected[each]
        }


@pytest.mark.parametrize(
    ("shift", "is_on"),
    [
        ({}, True),
        ({"from": NOW}, True),
        ({"to": NOW}, False),
        ({"from": date(2026, 3, 4), "to": date(2026, 3, 10)}, True),
        ({"from": "2026-03-04", "to": "2026-03-10"}, True),
        ({"to": "2026-03-09"}, False),
        ({"to": "2026-03-10T13:00:00+02:00"}, False),
        ({"from": "soon"}, False),
    ],
)
def test_when_a_shift_covers_a_moment(shift, is_on):
    graph = in_memory(
        edges=[edge("Team:t", "db", "OWNS"), edge("Person:pat", "Team:t", "ONCALL_FOR", **shift)], pack="ops"
    )
    assert graph.call("who_to_wake", entity="db", at=NOW).total == is_on
    assert graph.call("who_to_wake", entity="t", at=NOW).total == is_on


def test_a_person_may_own_a_service_or_be_on_call_for_it():
    edges = [edge("web", "db"), edge("Person:pat", "web", "OWNS"), edge("Person:sam", "db", "ONCALL_FOR")]
    result = in_memory(edges=edges, pack="ops").call("who_to_wake", entity="db")
    assert [(row["name"], row["hops"], row["covers"]) for row in result.rows] == [("sam", 1, ["db"])]
    assert (result.values["individual_owners"], result.values["unowned"]) == (
        [{"name": "pat", "owns": ["web"]}],
        [],
    )


def test_a_model_is_offered_one_tool_for_what_breaks():
    offered = [tool.name for tool in runtime_of(hopline.connect("demo:ops")).toolbox().offered()]
    assert (len(offered), "blast_radius" in offered, "impact" in offered) == (12, True, False)


def test_with_dependencies_alone_some_tools_work_and_the_rest_say_what_is_missing():
    graph = in_memory(edges=[edge("web", "api"), edge("api", "db"), edge("job", "db")], pack="ops")
    offered = {tool.name for tool in runtime_of(graph).toolbox().offered()}
    lacking = {
        "who_to_wake": "ONCALL_FOR",
        "recent_changes": "TOUCHED",
        "past_incidents": "AFFECTED",
        "who_knows": "WORKED_ON",
    }
    for tool, relation in lacking.items():
        assert tool not in offered
        assert relation in graph.call(tool, entity="db").message
    assert graph.call("blast_radius", entity="db").rows == graph.call("impact", entity="db").rows
    assert graph.call("path_between", source="web", target="db").rows[0]["weight"] == 2
    assert graph.call("path_between", source="web", target="job").outcome == "not_in_graph"
    assert [row["name"] for row in graph.call("common_cause", entities=["web", "job"]).rows] == ["db"]
    assert graph.call("common_cause", entities=["web", "WEB"]).outcome == "refused"


def test_history_needs_no_dependencies():
    nodes = [node("Change:c", at=NOW), node("Incident:i", at=NOW)]
    graph = in_memory(
        nodes, [edge("Change:c", "db", "TOUCHED"), edge("Incident:i", "db", "AFFECTED")], pack="ops"
    )
    assert graph.call("recent_changes", entity="db", at=NOW).total == 1
    assert graph.call("past_incidents", entity="db", depth=2).total == 1
    later = graph.call("recent_changes", entity="db", at=NOW + timedelta(days=9))
    assert "The latest is c, 9 days earlier" in later.message


def test_the_demo_tells_its_story():
    demo = Demo("ops")
    assert {row["name"]: row["hops"] for row in demo.graph.call("blast_radius", entity="kafka").rows}[
        "checkout"
    ] == 3
    assert [
        team["name"] for team in demo.graph.call("who_to_wake", entity="kafka").values["nobody_on_call"]
    ] == ["data-team"]
    assert demo.names("past_incidents", entity="kafka") == ["INC-2107", "INC-1984"]
    assert demo.names("past_incidents", entity="kafka", window="30d") == ["INC-2107"]
    assert demo.names("past_incidents", entity="promotions", depth=1) == ["INC-2051"]
    experts = demo.graph.call("who_knows", entity="kafka").rows
    assert [(row["name"], row["commits"], *row["teams"]) for row in experts] == [
        ("Maya Cohen", 143, "platform-team"),
        ("Noor Rahman", 37, "platform-team"),
        ("Kavya Nair", 9, "data-team"),
    ]


@pytest.mark.parametrize(
    ("file", "name", "direct", "total"),
    [
        ("compose-otel-demo/compose.yaml", "flagd", 10, 11),
        ("traces-jaeger/large.json", "Service43", 231, 833),
        ("sbom-cyclonedx/keycloak-10.0.2", "keycloak-common", 6, 27),
        ("dbt-jaffle-shop/manifest-v12.json", "stg_payments", 8, 27),
    ],
)
def test_public_files(corpus, file, name, direct, total):
    with hopline.connect(corpus / "data" / file, pack="ops") as graph:
        rows = graph.call("load_bearing", limit=1000).rows
        assert [(row["direct"], row["dependents"]) for row in rows if row["name"] == name] == [
            (direct, total)
        ]
        assert graph.call("blast_radius", entity=name, depth=16).total == total


def test_questions_about_the_whole_estate_or_one_person():
    demo = Demo("ops")
    everyone = demo.graph.call("who_to_wake")
    assert (everyone.total, [team["name"] for team in everyone.values["nobody_on_call"]]) == (
        6,
        ["data-team"],
    )
    assert demo.names("past_incidents", window="30d") == ["INC-2107", "INC-2088"]
    assert demo.names("recent_changes", entity="Noor Rahman", window="30d") == ["3d8e1aa", "d03c81e"]
    alone = demo.graph.call("recent_changes", entity="checkout", depth=0)
    assert ([row["name"] for row in alone.rows], alone.truncated) == (["c95d7e8"], False)


@pytest.mark.parametrize("arguments", [{"entity": "web-team"}, {"entity": "redis", "depth": 0}])
def test_who_to_wake_gives_no_count_of_dependants_where_it_looked_for_none(arguments):
    with hopline.connect("demo:ops") as graph:
        assert "affected" not in graph.call("who_to_wake", **arguments).values
        assert graph.call("who_to_wake", entity="redis").values["affected"] == 8
