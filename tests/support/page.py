"""What a reader does on the web page."""

from urllib.parse import urlencode

from playwright.sync_api import expect

KAFKA = "What breaks if kafka goes down?"
MARKUP = "<img src=x onerror=alert(1)>"


def link(url, **parts):
    return f"{url}/#{urlencode(parts)}"


def submit(page, question):
    page.get_by_role("combobox").fill(question)
    page.keyboard.press("Enter")


def sign_in(page, token):
    page.get_by_label("Token").fill(token)
    press(page, "Sign in")


def outcome(page):
    return page.locator(".answer > header .badge")


def ask(page, url, question):
    page.goto(url)
    submit(page, question)
    expect(page.locator(".answer, .failed")).to_be_visible()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def row(page, name):
    return page.locator(".row").filter(has=page.locator("strong").get_by_text(name, exact=True))


def box(page, name):
    return page.locator(".node").filter(has=page.get_by_text(name, exact=True))


def copied(page, what):
    press(page, what)
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    return page.evaluate("navigator.clipboard.readText()")
