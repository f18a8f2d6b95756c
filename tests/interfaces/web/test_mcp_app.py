"""The MCP App, fed by a real MCP client and shown by the extension's own host library."""

import asyncio
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from mcp import Client
from playwright.sync_api import expect

from tests.support.graphs import edge, in_memory, node
from tests.support.page import MARKUP, box, row
from tests.support.serving import running

pytestmark = pytest.mark.xdist_group("browser")

HOST_LIBRARY = Path(__file__).parents[3] / ".mcp_host_cache" / "host.js"
# What the extension tells a host to allow an app that declares no domains.
POLICY = (
    "default-src 'none'; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; media-src 'self' data:; connect-src 'none'"
)
SHOW = """async ({ html, policy, given, result }) => {
  const frame = document.body.appendChild(document.createElement("iframe"));
  Object.assign(frame, { sandbox: "allow-scripts", width: 720, height: 40 });
  window.bridge = new McpApps.AppBridge(null, { name: "test", version: "1" }, {}, { hostContext: { theme: "dark" } });
  bridge.onerror = (error) => reportError(error);
  bridge.onsizechange = ({ height }) => (frame.height = height);
  const initialized = new Promise((resolve) => (bridge.oninitialized = resolve));
  await bridge.connect(new McpApps.PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = html.replace("<head>", `<head><meta http-equiv="Content-Security-Policy" content="${policy}">`);
  await initialized;
  await bridge.sendToolInput({ arguments: given });
  await bridge.sendToolResult(result);
}"""


@pytest.fixture
def host(page):
    if not HOST_LIBRARY.exists():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Run install_mcp_host.sh first")
    page.add_script_tag(path=HOST_LIBRARY)
    return page


def show(host, url, name, **arguments):
    """Does as a client does: finds the tool's app, calls the tool, and hands the result to the app."""

    async def fetch():
        async with Client(f"{url}/mcp", mode="legacy") as client:
            [tool] = [each for each in (await client.list_tools()).tools if each.name == name]
            listed = tool.model_dump(mode="json", by_alias=True, exclude_none=True)
            [app] = (await client.read_resource(tool.meta["ui"]["resourceUri"])).contents
            return listed, app, await client.call_tool(name, arguments)

    # Playwright's own event loop is running in this thread.
    with ThreadPoolExecutor(1) as thread:
        listed, app, result = thread.submit(asyncio.run, fetch()).result()
    assert host.evaluate("tool => McpApps.getToolUiResourceUri(tool)", listed) == app.uri
    assert host.evaluate("McpApps.RESOURCE_MIME_TYPE") == app.mime_type
    sent = result.model_dump(mode="json", by_alias=True, exclude_none=True)
    host.evaluate(SHOW, {"html": app.text, "policy": POLICY, "given": arguments, "result": sent})
    return host.frame_locator("iframe")


def test_the_app_draws_a_result_and_follows_the_host(host, demo):
    app = show(host, demo, "blast_radius", entity="kafka")
    expect(app.locator(".reply")).to_contain_text("depend on kafka")
    row(app, "checkout").click()
    expect(app.locator(".node.lit")).to_have_text(["kafka", "fraud-check", "payments", "checkout"])
    box(app, "payments").click()
    expect(app.locator(".panel .hops li")).to_have_count(2)
    expect(app.locator("html")).to_have_css("color-scheme", "dark")
    host.evaluate("bridge.setHostContext({ theme: 'light' })")
    expect(app.locator("html")).to_have_css("color-scheme", "light")
    height = app.locator("main").evaluate("main => main.offsetHeight")
    expect(host.locator("iframe")).to_have_attribute("height", str(height))
    assert host.evaluate("bridge.teardownResource({})") == {}


def test_a_compact_result_is_drawn_whole_and_its_text_stays_text(host):
    nodes = [node("a", name=MARKUP), node("b"), node("db")]
    with running(in_memory(nodes, [edge("a", "db"), edge("b", "a")]), compact=True) as url:
        app = show(host, url, "impact", entity="db")
    expect(row(app, "b").locator(".chain")).to_have_text(f"b → {MARKUP} → db")
    expect(app.locator("img")).to_have_count(0)


def test_a_call_that_failed_says_why(host, demo):
    expect(show(host, demo, "blast_radius", entity="kafak").locator("main")).to_contain_text("called 'kafak'")
