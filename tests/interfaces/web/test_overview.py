"""The overview: what the graph holds and lacks, and how fresh it is."""

import httpx
import pytest
from playwright.sync_api import expect

import hopline
from hopline.graph.internals import runtime_of
from tests.support.serving import ACME, bearer, running, tokens

pytestmark = pytest.mark.xdist_group("browser")


def test_it_names_services_with_no_dependency_or_no_owner(page, demo):
    page.goto(f"{demo}/#overview")
    expect(page.locator(".blind-spots section")).to_have_text(
        [
            "1 service with no known dependency, either waystatus-page",
            "1 service with no known owneremail-relay",
        ]
    )


def test_it_says_which_source_is_stale_and_only_to_the_owner(page, tmp_path):
    for name in ("calls.csv", "more.csv"):
        (tmp_path / name).write_text("source,target\nweb,db\n")
    config = {"principals": {"acme": ACME}}
    graph = hopline.connect(tmp_path / "store", config=config)
    graph.load(tmp_path / "calls.csv", tmp_path / "more.csv")
    (tmp_path / "more.csv").write_bytes(b"\0\1\2")
    graph.sync()
    with running(graph) as url:
        page.goto(f"{url}/#overview")
        expect(page.locator(".sources li")).to_contain_text(["more.csvStale", "calls.csvread"])
    with running(
        hopline.connect(tmp_path / "store", config=config | {"tokens": tokens(a={"principal": "acme"})})
    ) as url:
        assert httpx.get(f"{url}/page/blind-spots", headers=bearer("a")).json()["sources"] == []


def test_the_overview_follows_a_load_that_changes_the_tools(page, tmp_path):
    (calls := tmp_path / "calls.csv").write_text("source,target\nweb,db\n")
    (compose := tmp_path / "compose.yaml").write_text(
        "services:\n  shop: {image: shop, depends_on: [cache]}\n  cache: {image: redis}\n"
    )
    graph = hopline.connect(tmp_path / "store")
    graph.load(compose)
    with running(graph) as url:
        page.goto(f"{url}/#overview")
        expect(page.locator(".ranking")).to_contain_text("cache")
        graph.load(calls)
        graph.unload(compose)
        assert "load_bearing" not in runtime_of(graph).toolbox().catalogue
        page.get_by_role("link", name="Ask").click()
        page.get_by_role("link", name="Overview").click()
        expect(page.locator(".ranking")).to_contain_text("db")
