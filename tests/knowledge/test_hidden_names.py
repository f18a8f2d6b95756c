"""Who may read a record, as the graph changes after it was written."""

import pytest

import hopline
from tests.support.graphs import node
from tests.support.knowledge import done, reload

PROPOSAL = {"subject": "mail", "relation": "DEPENDS_ON", "object": "kafka"}


def test_a_note_or_task_that_names_what_is_loaded_later_as_hidden_goes_too(graph):
    done(graph.call("remember", kind="episode", text="We are buying Initech.", scope="tenant"))
    done(graph.call("create_task", title="Audit Initech"))

    def seen(principal):
        return [graph.call(tool, principal=principal).total for tool in ("recall", "tasks")]

    assert seen("guest") == [1, 1]
    reload(graph, node("initech", secret=True))
    assert (seen("guest"), seen("ana")) == ([0, 0], [1, 1])


def test_an_author_cannot_use_their_own_note_to_learn_what_is_hidden(graph):
    for name in ("vault", "nothing-at-all"):
        done(graph.call("remember", kind="episode", text=f"Is there a {name}?", principal="guest"))
    assert graph.call("recall", principal="guest").total == 2


def test_a_finding_turns_stale_for_its_author_when_its_edge_goes(graph):
    done(graph.call("remember", entity="cart", text="cart needs kafka.", scope="tenant", principal="guest"))
    reload(graph, without=[("cart", "kafka")])
    assert [row["stale"] for row in graph.call("recall", principal="guest").rows] == [True]
    assert graph.call("recall", principal="warden").rows == []


@pytest.mark.parametrize(
    ("said", "is_shown"),
    [
        ({"evidence": ["Found by a search of the logs."]}, True),
        ({"evidence": ["Search results show it."], "source": "code search"}, True),
        ({"evidence": ["It goes through search.internal:9200."]}, False),
        ({"evidence": ["It goes through vault."]}, False),
        ({"evidence": ["The logs show it."], "source": "vault/audit.log"}, False),
    ],
)
def test_a_proposal_is_hidden_by_a_name_and_not_by_an_everyday_word(graph, said, is_shown):
    reload(graph, node("search", secret=True), without=["search"])
    done(graph.call("propose_assertion", **PROPOSAL, **said))
    assert len(graph.review(principal="warden").proposals()) == is_shown


@pytest.mark.parametrize(("reason", "shown"), [("It is gone.", "It is gone."), ("It uses vault now.", None)])
def test_a_proposer_reads_the_decision_on_their_own_proposal_alone(graph, reason, shown):
    mine, theirs = (
        done(graph.call("propose_assertion", **PROPOSAL, evidence=[who], principal=who)).values["proposal"]
        for who in ("guest", "ana")
    )
    graph.review(principal="reviewer").reject(mine, reason=reason)
    report = graph.review(principal="guest").show(mine)
    assert (report.status, report.decided_by, report.reason) == ("rejected", "reviewer", shown)
    for forbidden in (lambda review: review.show(theirs), lambda review: review.accept(mine)):
        with pytest.raises(hopline.HoplineError, match="may not review"):
            forbidden(graph.review(principal="guest"))
