from datetime import date

import pytest

import hopline
from hopline.engines import writes
from hopline.graph.internals import runtime_of
from tests.support.graphs import edge, node, source, store, write
from tests.support.knowledge import CONFIG, EDGES, NODES, dependents, done, propose, proposed, refused, reload

BILLING = {"name": "billing", "label": "Service", "properties": {"tier": 2}}


def test_only_an_acceptance_changes_facts_and_they_outlast_reloads(engine_url):
    with store(engine_url, NODES, EDGES, config=CONFIG) as graph:
        qualifiers = {"weight": 3, "since": "2026-02-01"}
        added = proposed(graph, "billing", qualifiers=qualifiers, new_entities=[BILLING], principal="ana")
        removed = proposed(graph, "checkout", object="cart", change="retract", principal="ana")
        assert (dependents(graph, "mail"), dependents(graph, "cart")) == ([], ["checkout"])
        review = graph.review(principal="reviewer")
        assert review.show(added).effects == [
            "Adds the Service billing {tier: 2}.",
            "Adds the edge billing -[DEPENDS_ON]-> mail {since: 2026-02-01, weight: 3}.",
        ]
        assert review.show(removed).effects[0] == "Removes 1 edge checkout -[DEPENDS_ON]-> cart, from test."
        assert [done(review.accept(each)).graph_version for each in (added, removed)] == [2, 3]

        reload(graph, node("extra"))
        assert (dependents(graph, "mail"), dependents(graph, "cart")) == (["billing"], [])
        [row] = graph.call("describe", entity="mail").rows
        assert (row["edge"], row["sources"]) == (qualifiers, [f"proposal:{added}"])
        assert runtime_of(graph).toolbox().view().schema.edge_properties("DEPENDS_ON")["since"] == "date"
        report = review.show(added)
        assert (report.proposer, report.decided_by, report.evidence) == (
            "ana",
            "reviewer",
            ["Seen in traces."],
        )

        done(review.accept(proposed(graph, "checkout", object="cart")))
        assert dependents(graph, "cart") == ["checkout"]


def test_an_acceptance_does_not_rebuild_the_index(graph, monkeypatch):
    added = proposed(graph, "billing", new_entities=[BILLING])
    removed = proposed(graph, "checkout", object="cart", change="retract")
    monkeypatch.delattr("hopline.engines.embedded.commits.build_index")
    for each in (added, removed):
        done(graph.review().accept(each))
    assert (dependents(graph, "mail"), dependents(graph, "cart")) == (["billing"], [])


def test_confirming_an_edge_keeps_it_when_its_file_drops_it(graph):
    proposal = proposed(graph, "checkout", object="cart")
    assert graph.review().show(proposal).effects[0].startswith("Confirms")
    done(graph.review().accept(proposal))
    assert graph.call("describe", entity="checkout").total == 1
    reload(graph, without=[("checkout", "cart")])
    assert dependents(graph, "cart") == ["checkout"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"relation": "DEPEND_ON"}, "Did you mean DEPENDS_ON"),
        ({"relation": "OWNS", "object": "shop"}, "Swap the subject"),
        ({"evidence": []}, "'evidence'"),
        ({"evidence": " "}, "'evidence"),
        ({"change": "retract"}, "no edge"),
        ({"change": "retract", "qualifiers": {"weight": 1}}, "adds nothing"),
        ({"qualifiers": {"weight": "heavy"}}, "kind number"),
        ({"qualifiers": {"since": date(2026, 1, 1).ctime()}}, "kind date"),
        ({"qualifiers": {"weight": float("nan")}}, "finite"),
        ({"qualifiers": {"__source": 1}}, "can't name"),
        ({"new_entities": [BILLING]}, "neither the subject"),
        ({"new_entities": [BILLING | {"name": "Search"}]}, "isn't new"),
        ({"subject": "billing", "new_entities": [BILLING | {"label": "_HoplineRecord"}]}, "no label"),
        ({"expected_version": 9}, "no version 9"),
        ({"principal": "reader"}, "no tool"),
        ({"principal": "guest", "qualifiers": {"secret": True}}, "rules don't cover"),
        ({"principal": "guest", "qualifiers": {"pager": "1"}}, "rules don't cover"),
        (
            {
                "principal": "guest",
                "subject": "billing",
                "new_entities": [BILLING | {"properties": {"secret": 1}}],
            },
            "rules don't cover",
        ),
        ({"principal": "guest", "subject": "ledger", "object": "kafka", "change": "retract"}, "no edge"),
    ],
)
def test_what_cannot_be_proposed(graph, arguments, cause):
    assert cause in refused(propose(graph, **arguments))
    assert graph.review().proposals(None) == []


def test_an_unknown_name_is_not_made_into_an_entity(graph):
    result = propose(graph, "serch")
    assert (result.outcome, result.candidates[0].name) == ("unknown_entity", "search")
    assert "new_entities" in result.message
    assert propose(graph, "vault", principal="guest").outcome == "unknown_entity"


def test_a_key_gives_its_first_outcome_and_nothing_else(graph):
    first = propose(graph, idempotency_key="k")
    reload(graph, without=["mail"])
    assert propose(graph, idempotency_key="k").values == first.values
    assert first.values["proposal"] in refused(propose(graph, object="cart", idempotency_key="k"))
    assert proposed(graph, object="cart", idempotency_key="k", principal="ana") != first.values["proposal"]
    assert len(graph.review().proposals()) == 2


def test_a_pending_proposal_is_not_made_twice(graph):
    first = proposed(graph)
    assert proposed(graph, "Service:search") == first
    graph.review().reject(first)
    assert proposed(graph) != first


@pytest.mark.parametrize("listed", [True, False], ids=["logged", "too large for the log"])
@pytest.mark.parametrize(
    ("more", "without", "conflict"),
    [
        ([node("mail", tier=1)], [], "mail changed after version 1: its tier is now 1."),
        (
            [edge("search", "cart")],
            [],
            "search changed after version 1: search -[DEPENDS_ON]-> cart was added.",
        ),
        ([], ["mail"], "mail is no longer"),
        ([edge("ledger", "cart")], [], None),
    ],
)
def test_only_a_change_to_what_is_named_is_a_conflict(graph, monkeypatch, listed, more, without, conflict):
    proposal = proposed(graph)
    monkeypatch.setattr(writes, "MOST_LISTED_NODES", 100 if listed else 0)
    reload(graph, *more, without=without)
    late = propose(graph, evidence="Late.", expected_version=1)
    assert (late.outcome == "answered") is (listed and not conflict)
    assert bool(graph.review().show(proposal).conflicts) is bool(conflict)
    decision = graph.review().accept(proposal)
    if conflict:
        assert conflict in refused(decision)
        assert (decision.status, decision.graph_version) == ("pending", 2)
    else:
        assert dependents(graph, "mail") == ["search"]


def test_a_reviewer_who_has_seen_the_change_can_accept(graph):
    proposal = proposed(graph)
    seen = reload(graph, node("mail", tier=1))
    now = reload(graph, node("mail", tier=2))
    assert "mail changed" in refused(graph.review().accept(proposal, at_version=seen))
    assert "no version" in refused(graph.review().accept(proposal, at_version=now + 1))
    done(graph.review().accept(proposal, at_version=now))


def test_a_change_just_before_the_write_is_caught(graph, monkeypatch):
    proposal = proposed(graph)
    engine = runtime_of(graph).owned_tenant("test").facts

    def overtaken(change):
        monkeypatch.undo()
        reload(graph, node("mail", tier=1))
        return engine.write(change)

    monkeypatch.setattr(engine, "write", overtaken)
    assert "mail changed" in refused(graph.review().accept(proposal))


def test_proposals_of_one_run_do_not_block_each_other(graph):
    run = runtime_of(graph).toolbox()
    common = {"relation": "DEPENDS_ON", "evidence": "Seen.", "subject": "billing", "new_entities": [BILLING]}
    together = [
        run.call("propose_assertion", common | {"object": to}).values["proposal"] for to in ("mail", "cart")
    ]
    apart = proposed(graph)
    for each in together:
        done(graph.review().accept(each))
    assert graph.call("describe", entity="billing").total == 2
    assert "mail changed" in refused(graph.review().accept(apart))


def test_a_hidden_change_is_not_revealed(graph):
    early = proposed(graph, principal="guest")
    reload(graph, edge("vault", "mail"), node("mail", pager="555-0111"))
    late = proposed(graph, evidence="Late.", expected_version=1, principal="guest")
    assert graph.review().show(late).conflicts == [
        "mail changed after version 1: vault -[DEPENDS_ON]-> mail was added; its pager is now 555-0111."
    ]
    assert "no telling" in graph.review(principal="warden").show(late).conflicts[0]
    assert graph.review(principal="warden").show(early).conflicts == []
    reload(graph, node("mail", tier=1))
    assert "mail changed" in refused(graph.review(principal="warden").accept(early))


def test_a_reviewer_sees_and_changes_only_what_their_rules_cover(graph):
    hidden = [
        proposed(graph, "vault"),
        proposed(graph, evidence="The vault says so."),
        proposed(graph, qualifiers={"secret": True}),
        proposed(graph, "ledger", object="kafka", change="retract"),
    ]
    takeover = proposed(
        graph, "vault", new_entities=[{"name": "vault", "label": "Service"}], principal="guest"
    )
    partial = proposed(graph, "cart", object="kafka", change="retract")
    review = graph.review(principal="warden")
    assert [(each.id, each.rivals) for each in review.proposals()] == [(takeover, []), (partial, [])]
    for each in hidden:
        with pytest.raises(hopline.HoplineError, match="no proposal"):
            review.accept(each)
    assert "sees every DEPENDS_ON" in refused(review.accept(partial))
    assert "whole graph" in refused(review.accept(takeover))
    assert "declared as new" in refused(graph.review().accept(takeover))


def test_reviewing_is_a_permission_and_no_tool(graph):
    proposal = proposed(graph, principal="ana")
    review = graph.review(principal="ana")
    for attempt in (review.proposals, lambda: review.accept(proposal), lambda: review.reject(proposal)):
        with pytest.raises(hopline.HoplineError, match="may not review"):
            attempt()
    assert not {"review", "accept", "reject", "approve"} & runtime_of(graph).toolbox().catalogue.keys()


def test_a_decision_is_final_and_safe_to_repeat(graph):
    review = graph.review()
    kept, dropped = proposed(graph), proposed(graph, "ledger", object="cart")
    assert done(review.accept(kept)).graph_version == done(review.accept(kept)).graph_version == 2
    done(review.reject(dropped, reason="A test stub."))
    assert "already accepted" in refused(review.reject(kept))
    assert "already rejected" in refused(review.accept(dropped))
    assert [(each.id, each.reason) for each in review.proposals("rejected")] == [(dropped, "A test stub.")]
    assert dependents(graph, "cart") == ["checkout"]


def test_proposals_at_odds_are_shown_together(graph):
    write(graph, source([edge("checkout", "kafka")], "more"))
    core = proposed(graph, "core", "OWNS", "mail", source="wiki", principal="ana")
    light = proposed(graph, "cart", object="kafka", qualifiers={"weight": 2})
    alone = proposed(graph, "cart", object="search")
    shop = proposed(graph, "shop", "OWNS", "mail", source="catalog", principal="bo")
    heavy = proposed(graph, "cart", object="kafka", qualifiers={"weight": 9})
    gone = proposed(graph, "cart", object="kafka", change="retract")
    reports = graph.review().proposals()
    assert [each.id for each in reports] == [core, shop, light, heavy, gone, alone]
    assert [(each.id, each.proposer, each.source) for each in reports[0].rivals] == [(shop, "bo", "catalog")]
    assert [len(each.rivals) for each in reports] == [1, 1, 2, 2, 2, 0]


@pytest.mark.parametrize("reviewer", [None, "warden"])
@pytest.mark.parametrize("service", ["mail", "cart"], ids=["unowned", "owned"])
def test_an_accepted_rival_is_a_conflict_for_any_reviewer(graph, reviewer, service):
    reload(graph, node("Team:web"))
    first, second = (proposed(graph, team, "OWNS", service, principal="ana") for team in ("shop", "web"))
    review = graph.review(principal=reviewer)
    done(review.accept(first))
    report = review.show(second)
    assert f"It contradicts shop -[OWNS]-> {service}" in report.conflicts[0]
    assert "It contradicts" in refused(review.accept(second))
    assert report.acceptable
    done(review.accept(second, at_version=report.graph_version))


def test_one_run_cannot_both_add_and_retract_an_edge_unnoticed(graph):
    run = runtime_of(graph).toolbox()
    common = {"subject": "checkout", "relation": "DEPENDS_ON", "object": "cart", "evidence": "Seen."}
    retraction, addition = (
        run.call("propose_assertion", common | {"change": change}).values["proposal"]
        for change in ("retract", "add")
    )
    done(graph.review().accept(retraction))
    assert "One adds the edge that the other retracts" in refused(graph.review().accept(addition))


def test_a_reviewer_who_may_not_look_back_is_told_how_the_edges_differ(graph):
    proposal = proposed(graph, principal="guest")
    reload(graph, edge("search", "cart"), edge("search", "vault"))
    assert graph.review(principal="warden").show(proposal).conflicts == [
        "search changed after version 1: it gained 1 outgoing DEPENDS_ON edge."
    ]


def test_a_report_says_when_no_version_would_do(graph):
    proposal = proposed(graph)
    reload(graph, without=["mail"])
    assert not graph.review().show(proposal).acceptable


def test_a_read_only_graph_takes_proposals_but_no_acceptance(tmp_path):
    with hopline.connect("demo:research", config={"state": str(tmp_path / "state")}) as graph:
        proposal = proposed(graph, "P-105", "CONTRADICTS", "C-2")
        with pytest.raises(hopline.HoplineError, match="read-only"):
            graph.review().accept(proposal)
        assert done(graph.review().reject(proposal)).status == "rejected"
