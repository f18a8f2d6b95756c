"""Signing in and out, and a service that fails under the page."""

import threading
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

import hopline
from hopline.interfaces.http import callers, gate
from hopline.interfaces.http.bearer_tokens import hash_of
from tests.support.graphs import edge, in_memory, node, store
from tests.support.page import KAFKA, ask, box, link, press, row, sign_in
from tests.support.server_processes import FalkorServer
from tests.support.serving import running, tokens

pytestmark = pytest.mark.xdist_group("browser")


def test_a_token_signs_in_and_live_values_are_marked(page):
    config = {
        "principals": {"staff": {"nodes": [{}], "edges": [{}]}},
        "tokens": tokens(staff={"principal": "staff"}),
    }
    with running(hopline.connect("demo:accounts", config=config)) as url:
        page.goto(f"{url}/#{urlencode({'q': 'How is acme doing?'})}")
        page.get_by_label("Token").fill("hl_wrong")
        press(page, "Sign in")
        expect(page.get_by_role("alert")).to_have_text("That token isn't known.")
        page.get_by_label("Token").fill("hl_staff")
        press(page, "Sign in")
        expect(page.locator(".notice")).to_contain_text("T-120 is now resolved")
        expect(page.locator(".notice")).to_contain_text("Not checked against a live system: Account.renewal")
        expect(page.get_by_role("link", name="Review")).to_have_count(0)


def test_a_tenant_with_no_graph_says_so_and_signing_out_clears_the_address(page, tmp_path):
    config = {"tokens": tokens(main={"owner": True}, new={"owner": True, "tenant": "later"})}
    with running(store(tmp_path / "store", [node("db")], config=config)) as url:
        page.goto(link(url, q="Tell me about db"))
        sign_in(page, "hl_new")
        expect(page.get_by_role("alert")).to_contain_text("Tenant 'later' has no graph yet.")
        press(page, "Sign out")
        expect(page.get_by_label("Token")).to_be_visible()
        assert page.url == f"{url}/"


def test_a_revoked_token_leads_to_sign_in_and_back_to_the_question(page, monkeypatch):
    config = {"tokens": tokens(old={"owner": True}, new={"owner": True})}
    with running(in_memory(map(node, ["web", "db"]), [edge("web", "db")], config=config)) as url:
        page.goto(link(url, q="What depends on db?"))
        sign_in(page, "hl_old")
        expect(row(page, "web")).to_be_visible()
        monkeypatch.setattr(callers, "hash_of", lambda token: token != "hl_old" and hash_of(token))
        box(page, "web").click()
        expect(page.get_by_role("alert")).to_have_text("Your token is no longer accepted.")
        sign_in(page, "hl_new")
        expect(row(page, "web")).to_be_visible()


def test_a_frozen_service_is_noticed(page, demo, monkeypatch):
    page.clock.install()
    page.goto(demo)
    expect(page.get_by_role("button", name=KAFKA)).to_be_visible()
    thawed = threading.Event()
    # The gate runs on the event loop, so while it waits the service answers nothing at all.
    monkeypatch.setattr(gate, "check_addressed_to_us", lambda *given, **named: thawed.wait(60))
    try:
        page.get_by_role("link", name="Overview").click()
        expect(page.locator(".loading")).to_be_visible()
        page.clock.run_for(20_000)
        expect(page.get_by_role("alert")).to_contain_text("The service has stopped answering.")
    finally:
        thawed.set()
    press(page, "Try again")
    expect(page.locator(".ranking")).to_contain_text("kafka")


def test_an_engine_that_dies_under_the_page_is_named_and_can_be_tried_again(page, tmp_path):
    with (
        FalkorServer(tmp_path) as engine,
        running(store(engine.url(), map(node, ["web", "db"]), [edge("web", "db")])) as url,
    ):
        ask(page, url, "What depends on db?")
        engine.send("SAVE")
        engine.kill()
        box(page, "web").click()
        expect(page.locator(".panel").get_by_role("alert")).to_contain_text(str(engine.port))
        press(page, "One hop more")
        expect(page.locator("#view > .failed")).to_contain_text(str(engine.port))
        engine.start()
        press(page, "Try again")
        expect(row(page, "web")).to_be_visible()
