"""What changed in the graph, and asking it as it was."""

import pytest
from playwright.sync_api import expect

from tests.support.graphs import edge, node, source, store, write
from tests.support.page import box, copied, link, press, sign_in, submit
from tests.support.serving import running, tokens

pytestmark = pytest.mark.xdist_group("browser")


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    config = {
        "principals": {"staff": {"nodes": [{}], "edges": [{}]}},
        "tokens": tokens(owner={"owner": True}, staff={"principal": "staff"}),
    }
    before = [node("db", tier=2), node("legacy", language="perl")]
    graph = store(tmp_path_factory.mktemp("history") / "store", before, [edge("legacy", "db")], config=config)
    write(graph, source([node("db", tier=1), node("web"), edge("web", "db")]))
    with running(graph) as url:
        yield url


def test_changes_are_listed_and_lead_to_the_graph_as_it_was(page, url):
    page.goto(url)
    sign_in(page, "hl_owner")
    page.get_by_role("link", name="History").click()
    expect(page.locator(".changes li")).to_contain_text(
        ["webService", "webdepends on →db", "legacyService", "legacydepends on →db", "tier 2 → 1"]
    )
    page.get_by_label("Changes since").select_option("1d")
    expect(page.locator(".history .notice")).to_contain_text("so this starts from there")
    page.get_by_label("Changes since").select_option("1")
    page.get_by_role("link", name="version 1").click()
    expect(page.locator("#moment")).to_contain_text("as of version 1")
    page.get_by_role("combobox").fill("What does leg")
    expect(page.get_by_role("option")).to_have_text("legacyService")
    submit(page, "What depends on db?")
    expect(page.locator(".row strong")).to_have_text(["legacy"])
    assert "As of version 1." in copied(page, "Copy as Markdown")
    box(page, "legacy").click()
    expect(page.locator(".panel")).to_contain_text("perl")
    press(page, "Back to now")
    expect(page.locator(".row strong")).to_have_text(["web"])


@pytest.mark.parametrize(
    ("token", "as_of", "why"),
    [("hl_staff", "1", "history: true"), ("hl_owner", "2001-01-01", "doesn't go back")],
)
def test_a_past_that_cannot_be_had_says_why_and_leads_back(page, url, token, as_of, why):
    page.goto(link(url, q="What depends on db?", as_of=as_of))
    sign_in(page, token)
    expect(page.get_by_role("alert")).to_contain_text(why)
    expect(page.get_by_role("link", name="History")).to_have_count(int(token == "hl_owner"))
    press(page, "Back to now")
    expect(page.locator(".row strong")).to_have_text(["web"])
