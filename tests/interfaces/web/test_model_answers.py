"""The page with a scripted model."""

import threading

import pytest
from playwright.sync_api import expect

from tests.support.agent import Script, call
from tests.support.page import KAFKA, ask, copied, link, press, row
from tests.support.serving import running, with_model

pytestmark = pytest.mark.xdist_group("browser")


def test_a_replaced_reply_is_said_and_a_link_needs_no_model(page):
    model = Script(call("blast_radius", entity="kafka"), "billing-api depends on kafka.")
    with running(with_model("demo:ops", model)) as url:
        ask(page, url, KAFKA)
        expect(page.locator(".notice")).to_contain_text("The model's reply was replaced.")
        expect(page.locator("main")).not_to_contain_text("billing-api")
        requests = len(model.requests)
        for address in (page.url, link(url, q=KAFKA)):
            page.goto("about:blank")
            page.goto(address)
            expect(row(page, "checkout")).to_be_visible()
        assert len(model.requests) == requests


def test_a_failure_says_why_and_offers_a_way_on(page):
    with running(with_model("demo:ops", Script(RuntimeError("out of credit")))) as url:
        ask(page, url, KAFKA)
        expect(page.get_by_role("alert")).to_contain_text("out of credit")
        press(page, "Ask without the model")
        expect(row(page, "checkout")).to_be_visible()
        page.context.set_offline(True)
        press(page, "One hop more")
        expect(page.get_by_role("alert")).to_contain_text("can't be reached")


def test_steps_show_while_a_model_works_and_it_can_be_stopped(page):
    may_reply = threading.Event()
    model = Script(call("blast_radius", entity="kafka"), lambda: may_reply.wait(60) and "Too late.")
    with running(with_model("demo:ops", model)) as url:
        page.goto(url)
        press(page, KAFKA)
        expect(page.locator(".waiting .steps li")).to_contain_text("blast_radius")
        press(page, "Stop")
        expect(page.get_by_role("button", name="Ask again")).to_be_visible()
        may_reply.set()


def test_unchecked_statements_are_marked_on_the_page_and_in_markdown(page):
    reply = (
        "**analytics** depends on kafka. It is probably wise to restart the brokers.\n\n"
        '{{table(r1.rows[:2], "name", "tier")}}'
    )
    with running(with_model("demo:ops", Script(call("blast_radius", entity="kafka", depth=1), reply))) as url:
        ask(page, url, KAFKA)
        expect(page.locator(".reply .unchecked")).to_contain_text(
            ["It is probably wise to restart the brokers."]
        )
        expect(page.locator(".reply .unchecked")).to_have_count(1)
        expect(page.locator(".reply strong")).to_have_text("analytics")
        expect(page.locator(".reply td")).to_have_text(["analytics", "3", "fraud-check", "2"])
        expect(page.locator(".notice")).to_contain_text("More lies beyond")
        expect(page.locator(".reply")).not_to_contain_text("More lies beyond")
        markdown = copied(page, "Copy as Markdown")
    assert "analytics depends on kafka. It is probably wise to restart the brokers.†" in markdown
    assert "\n† The model's own words" in markdown
    assert "\n> More lies beyond" in markdown
