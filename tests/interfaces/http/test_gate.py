"""Who gets in, how much they may ask, and what happens when they leave."""

import asyncio
import json
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import urlsplit

import httpx
import pytest
from fastapi import HTTPException
from fastapi.responses import JSONResponse

import hopline
from hopline.core.errors import OutOfTime
from hopline.core.results import Result
from hopline.graph.internals import runtime_of
from hopline.interfaces.http.app import build_app
from hopline.interfaces.http.callers import Allowance, Callers
from hopline.interfaces.http.gate import Gate
from hopline.tools.definition import Arguments, Tool
from tests.support.agent import Script, call
from tests.support.serving import bearer, running, tokens, wait_until, with_model

TWO = tokens(one={"owner": True}, two={"owner": True})


@pytest.fixture(scope="module")
def local():
    with running(hopline.connect("demo:ops", config={"server": {"max_body_bytes": 2_000}})) as url:
        yield url


@pytest.fixture(scope="module")
def guarded():
    with running(
        hopline.connect("demo:ops", config={"tokens": TWO, "server": {"hosts": ["Graph.Example"]}})
    ) as url:
        yield url


class SlowWalk:
    """A tool that, like a walk, looks at its deadline as it goes. It ends when it is told to."""

    def __init__(self, graph):
        self.started, self.stopped, self.finish = [], [], threading.Event()
        runtime_of(graph).toolbox().catalogue["slow"] = Tool("slow", "Takes its time.", Arguments, self._run)

    def _run(self, view, arguments):
        self.started.append(view)
        try:
            while not self.finish.wait(0.01):
                view.deadline.check()
        except OutOfTime:
            self.stopped.append(view)
            raise
        return Result()


@pytest.mark.parametrize("path", ["/", "/v1/tools", "/mcp"])
@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "other.example"}, 421),
        ({"Host": "localhost.other.example"}, 421),
        ({"Host": "other.example@localhost"}, 421),
        ({"Host": "[::1"}, 421),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost", "Origin": "http://localhost:1"}, 403),
        ({"Host": "localhost", "Origin": "http://localhost:1", "Sec-Fetch-Site": "same-site"}, 403),
    ],
)
def test_another_sites_page_is_refused(local, path, headers, status):
    assert httpx.get(local + path, headers=headers).status_code == status


def test_our_own_names_are_served(local, guarded):
    for host in ("localhost:9000", "[::1]:9000", "127.0.0.1"):
        assert (
            httpx.get(f"{local}/v1/health", headers={"Host": host, "Origin": f"http://{host}"}).status_code
            == 200
        )
    for headers in (
        {"Host": "graph.example"},
        {"Origin": "https://graph.example"},
        {"Host": "192.0.2.7:8000"},
        {"Host": "192.0.2.7", "Origin": "http://192.0.2.7:8080"},
    ):
        assert httpx.get(f"{guarded}/v1/health", headers=headers | bearer("one")).status_code == 200
    assert (
        httpx.get(f"{guarded}/v1/health", headers={"Host": "other.example"} | bearer("one")).status_code
        == 421
    )


def test_with_no_tokens_only_a_direct_local_caller_is_served(local):
    assert httpx.get(f"{local}/v1/health", headers={"X-Forwarded-For": "192.0.2.7"}).status_code == 403

    async def from_afar(app):
        # The app is called in this process, so the address is only a label.
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app, client=("192.0.2.7", 1))) as http:
            return await http.get("http://localhost/v1/health")

    with hopline.connect("demo:ops") as graph:
        assert asyncio.run(from_afar(build_app(graph))).status_code == 403


def test_with_no_tokens_the_caller_is_the_principal_that_the_graph_was_opened_as():
    with running(hopline.connect("demo:ops", config={"principals": {"none": {}}}, principal="none")) as url:
        assert httpx.post(f"{url}/v1/tools/find", json={"text": "kafka"}).json()["rows"] == []


def test_every_route_but_the_page_and_liveness_needs_a_token(guarded):
    paths = httpx.get(f"{guarded}/openapi.json", headers=bearer("one")).json()["paths"]
    routes = [(method, path) for path, methods in paths.items() for method in methods]
    routes += [
        ("get", "/"),
        ("get", "/openapi.json"),
        ("get", "/page/start"),
        ("post", "/page/ask"),
        ("post", "/mcp"),
    ]
    with httpx.Client(base_url=guarded) as http:
        assert {path for method, path in routes if http.request(method, path).status_code != 401} == {
            "/",
            "/health",
        }
        for given in ("Bearer hl_three", "Basic hl_one", f"Bearer {TWO['one']['hash']}", "Bearer é".encode()):
            assert http.get("/v1/health", headers={"Authorization": given}).status_code == 401


@pytest.mark.parametrize("path", ["/v1/ask", "/mcp"])
def test_a_large_body_is_refused_with_or_without_a_length(local, path):
    for content in (b" " * 2_001, iter([b" " * 1_500] * 2)):
        response = httpx.post(local + path, content=content)
        assert (response.status_code, response.json()["detail"]) == (
            413,
            "The body is over the limit of 2,000 bytes.",
        )


@pytest.mark.parametrize(
    "body", [b"{", b'{"text": "\\ud800"}', b'{"limit": NaN}', b"\xff", b"[" * 900 + b"]" * 900]
)
def test_a_body_that_is_not_plain_json_is_refused(local, body):
    response = httpx.post(
        f"{local}/v1/tools/find", content=body, headers={"Content-Type": "application/json"}
    )
    assert response.status_code == 400


def test_the_rate_is_counted_for_each_token():
    with running(
        hopline.connect("demo:ops", config={"tokens": TWO, "server": {"requests_per_minute": 2}})
    ) as url:
        replies = [
            httpx.get(f"{url}/v1/health", headers=bearer(name)) for name in ("one", "one", "one", "two")
        ]
    assert [reply.status_code for reply in replies] == [200, 200, 429, 200]
    assert 0 < int(replies[2].headers["Retry-After"]) <= 30


def test_an_allowance_refills_evenly_and_only_to_the_brim():
    now = 0
    allowance = Allowance(60, 1, lambda: now)

    def spendable():
        for count in range(1_000):
            try:
                with allowance.spend():
                    pass
            except HTTPException:
                return count
        return None

    assert spendable() == 60
    now = 5
    assert spendable() == 5
    now = 5_000
    assert spendable() == 60


def test_a_request_stops_counting_once_its_reply_is_sent():
    """A busy server may be slow to tidy up, and by then the client has rightly sent its next one."""
    graph = hopline.connect("demo:ops", config={"server": {"concurrent_requests": 1}})

    async def tidying_slowly(scope, receive, send):
        await JSONResponse({})(scope, receive, send)
        await finish.wait()

    finish, statuses = asyncio.Event(), []
    gate = Gate(tidying_slowly, Callers(graph), (), 100)
    scope = {"type": "http", "path": "/v1/tools", "headers": [(b"host", b"localhost")], "client": ("::1", 1)}

    async def request():
        incoming, outgoing = asyncio.Queue(), asyncio.Queue()
        incoming.put_nowait({"type": "http.request"})
        task = asyncio.create_task(gate(dict(scope), incoming.get, outgoing.put))
        statuses.append((await outgoing.get())["status"])
        await outgoing.get()
        return task

    async def one_after_another():
        tasks = [await request(), await request()]
        finish.set()
        await asyncio.gather(*tasks)

    asyncio.run(one_after_another())
    assert statuses == [200, 200]


def test_slow_calls_block_nobody_else_and_are_limited():
    many = 40  # More than asyncio's own pool has threads on any machine.
    config = {"tokens": TWO, "server": {"concurrent_requests": many}, "limits": {"seconds": 120}}
    slow = SlowWalk(graph := hopline.connect("demo:ops", config=config))
    with (
        running(graph) as url,
        httpx.Client(base_url=url, timeout=60) as http,
        ThreadPoolExecutor(many) as pool,
    ):
        waiting = [pool.submit(http.post, "/v1/tools/slow", headers=bearer("one")) for _ in range(many)]
        try:
            wait_until(lambda: len(slow.started) == many)
            assert http.get("/v1/schema", headers=bearer("one")).status_code == 429
            assert http.get("/v1/schema", headers=bearer("two")).status_code == 200
        finally:
            slow.finish.set()
        assert {each.result().json()["outcome"] for each in waiting} == {"answered"}
        assert http.get("/v1/schema", headers=bearer("one")).status_code == 200


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1/tools/slow", {}),
        ("/v1/ask", {"question": "Go", "tools": ["slow"]}),
        ("/v1/ask/stream", {"question": "Go", "tools": ["slow"]}),
        ("/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "slow"}}),
    ],
)
def test_a_client_that_leaves_cancels_its_work(path, body):
    model = Script(call("slow"))
    slow = SlowWalk(graph := with_model("demo:ops", model, config={"limits": {"seconds": 120}}))
    sent = json.dumps(body)
    head = "Host: localhost\r\nContent-Type: application/json\r\nAccept: application/json, text/event-stream"
    with running(graph, ["slow"]) as url:
        with closing(socket.create_connection(("127.0.0.1", urlsplit(url).port))) as connection:
            connection.sendall(
                f"POST {path} HTTP/1.1\r\n{head}\r\nContent-Length: {len(sent)}\r\n\r\n{sent}".encode()
            )
            wait_until(lambda: slow.started)
        try:
            wait_until(lambda: slow.stopped)
        finally:
            slow.finish.set()
        time.sleep(0.1)
        assert httpx.get(f"{url}/v1/health").status_code == 200
    assert len(slow.started) == 1
    assert len(model.requests) <= 1
