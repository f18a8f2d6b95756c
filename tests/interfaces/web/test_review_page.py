"""Deciding on proposals in a browser."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.graphs import edge, node, store
from tests.support.knowledge import CONFIG, EDGES, NODES, proposed, reload
from tests.support.page import MARKUP, press, sign_in
from tests.support.serving import running, tokens

pytestmark = pytest.mark.xdist_group("browser")


def test_a_proposal_is_accepted_and_becomes_a_fact(page, tmp_path):
    graph = store(tmp_path / "store", map(node, ["web", "db", "cache"]), [edge("web", "db")])
    for subject in ("web", "db"):
        graph.call(
            "propose_assertion", subject=subject, relation="DEPENDS_ON", object="cache", evidence=MARKUP
        )
    with running(graph) as url:
        page.goto(url)
        page.get_by_role("link", name="Review 2").click()
        expect(page.locator("blockquote")).to_have_text([MARKUP, MARKUP])
        page.get_by_role("button", name="Accept").first.click()
        expect(page.locator(".verdict")).to_have_count(1)
        press(page, "Reject")
        expect(page.locator(".verdict .badge")).to_have_text(["Accepted", "Rejected"])
        page.reload()
        expect(page.get_by_text("Nothing is waiting")).to_be_visible()
        assert [each["name"] for each in graph.call("impact", entity="cache").rows] == ["web"]


@pytest.fixture
def graph(tmp_path):
    return store(tmp_path / "store", [*NODES, node("Team:web")], EDGES, config=CONFIG)


def card(page, subject):
    return page.locator(".proposal").filter(has=page.locator("h2 .end:first-child strong", has_text=subject))


def statuses(graph):
    return [each.status for each in graph.review().proposals(None)]


def test_a_double_click_decides_one_and_a_reason_on_another_is_kept_for_the_history(page, graph):
    proposed(graph, "search", object="mail")
    proposed(graph, "ledger", object="checkout")
    with running(graph) as url:
        page.goto(f"{url}/#review")
        expect(card(page, "search").locator("h2 .tag")).to_have_text(["Service", "Service"])
        card(page, "ledger").get_by_label("Reason").fill("Only in tests.")
        card(page, "search").get_by_role("button", name="Accept").click()
        expect(page.locator(".verdict")).to_have_count(1)
        # The slowest double click: its second half comes after the queue was read again.
        page.mouse.down()
        page.mouse.up()
        expect(card(page, "ledger").get_by_label("Reason")).to_have_value("Only in tests.")
        card(page, "ledger").get_by_role("button", name="Reject").dblclick()
        expect(page.locator(".verdict")).to_have_count(2)
        assert statuses(graph) == ["accepted", "rejected"]

        page.reload()
        expect(page.locator(".decisions .verdict")).to_have_text(
            [
                re.compile(r"Rejectedby the store's owner, \d+ \w+.*Only in tests\."),
                re.compile("Acceptedby the"),
            ]
        )


def test_a_restricted_reviewer_is_told_what_a_rival_now_contradicts(page, tmp_path):
    config = CONFIG | {"tokens": tokens(mina={"principal": "warden"})}
    graph = store(tmp_path / "store", [*NODES, node("Team:web")], EDGES, config=config)
    for team in ("shop", "web"):
        proposed(graph, team, "OWNS", "mail", principal="ana")
    with running(graph) as url:
        page.goto(f"{url}/#review")
        sign_in(page, "hl_mina")
        expect(card(page, "web").locator(".notice")).to_contain_text("At odds with another.")
        card(page, "shop").get_by_role("button", name="Accept").click()
        expect(card(page, "web").locator(".notice")).to_contain_text("It contradicts shop ─ owns → mail")
        expect(card(page, "web").get_by_role("button")).to_have_text(["Reject", "Accept anyway"])
        expect(page.locator(".verdict")).to_contain_text("by mina (as warden)")


def test_a_conflict_that_arises_under_an_open_card_says_what_changed_and_can_be_settled(page, graph):
    proposed(graph, "search", object="mail")
    proposed(graph, "ledger", object="checkout")
    with running(graph) as url:
        page.goto(f"{url}/#review")
        expect(page.locator(".proposal")).to_have_count(2)
        reload(graph, node("mail", tier=1), without=["ledger"])
        card(page, "search").get_by_role("button", name="Accept").click()
        expect(card(page, "search").locator(".notice")).to_contain_text("its tier is now 1")
        expect(card(page, "ledger").locator(".notice")).to_contain_text("ledger is no longer in the graph")
        expect(card(page, "ledger").get_by_role("button")).to_have_text(["Reject"])
        assert statuses(graph) == ["pending", "pending"]
        press(page, "Accept anyway")
        expect(page.locator(".verdict .badge")).to_have_text("Accepted")
