"""The real service on a loopback port, and the real browser."""

import os
import shutil
import threading
import time
from contextlib import contextmanager
from functools import partial

import pytest

import hopline
from hopline.graph.internals import runtime_of
from hopline.interfaces.http.app import build_app
from hopline.interfaces.http.bearer_tokens import hash_of
from hopline.interfaces.http.listener import listen, server_for

# Debian keeps nginx where an ordinary user's PATH doesn't lead.
_PATH = os.pathsep.join([os.environ.get("PATH", os.defpath), "/usr/sbin"])
# Without these Chromium calls home as it starts.
_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

ACME = {
    "nodes": [{"label": "Supplier"}, {"where": {"customer": "acme"}}],
    "edges": [{"type": "SUPPLIES"}, {"type": "RAISED"}, {"type": "PLACED", "where": {"confidential": False}}],
    "hide_properties": ["email"],
}
"""A principal for demo:accounts."""


def tokens(**holders):
    """A `tokens` section in which each token is `hl_` and its name."""
    return {name: {"hash": hash_of(f"hl_{name}"), **holder} for name, holder in holders.items()}


def bearer(name):
    return {"Authorization": f"Bearer hl_{name}"}


def with_model(where, model, **options):
    """A graph whose configured model is this object, where a configuration could only name one."""
    graph = hopline.connect(where, **options)
    runtime_of(graph).config = runtime_of(graph).config.model_copy(update={"model": model})
    return graph


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


@contextmanager
def running(graph, more_tools=(), **options):
    """Serves the graph from a thread, and gives its URL. The graph is closed afterwards."""
    server = server_for(build_app(graph, more_tools, **options))
    with graph, listen("127.0.0.1", 0) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        wait_until(lambda: server.started)
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


def program(*names):
    """The path of the first of these that is installed. With none, a test skips, or with CI set fails."""
    if not (found := next(filter(None, map(partial(shutil.which, path=_PATH), names)), None)):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{names[0]} is not on PATH")
    return found


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    path = program("chromium", "chromium-browser")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=_QUIET)
        yield browser
        browser.close()
