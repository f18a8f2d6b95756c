"""50 clients at once for a minute against `hopline serve` on loopback: tools, questions, streams and MCP."""

import asyncio
import json
import random
import statistics
import subprocess
import time
from collections import Counter
from contextlib import contextmanager

import httpx

from benchmarks.estate import HOPLINE, name
from benchmarks.harness import duration

CLIENTS = 50
SECONDS = 60
_MCP_HEADERS = {"Accept": "application/json, text/event-stream"}


def run(report, estate):
    graph = estate(100_000)
    # Nodes of every reach, and the hub, so that slow calls are always in the way of quick ones.
    probes = [*graph.sampled_reach[10::20][-99:], (graph.reach(0), 0)]
    with serving(graph.store) as (url, pid):
        seconds, errors, memory = asyncio.run(_load(url, pid, probes))
    median, p99 = statistics.median(seconds), statistics.quantiles(seconds, n=100)[-1]
    figure = f"{len(seconds):,} requests, median {duration(median)}, p99 {duration(p99)}, errors: {dict(errors) or 0}"
    report.line(f"{CLIENTS} clients for {SECONDS} s", figure, not errors, "no error")

    # The first third is left out, while the index is paged in and the threads start.
    third = len(memory) // 3
    middle, last = statistics.median(memory[third:-third]), statistics.median(memory[-third:])
    figure = (
        f"{middle / 1e6:.0f} MB in the middle third and {last / 1e6:.0f} MB in the last: {last / middle:.3f}x"
    )
    report.line("the server's resident memory", figure, last <= 1.05 * middle, "<= 1.05x")


@contextmanager
def serving(store):
    with subprocess.Popen(
        [HOPLINE, "serve", "-g", store, "--port", "0", "--json"], stdout=subprocess.PIPE
    ) as server:
        try:
            yield json.loads(server.stdout.readline())["url"], server.pid
        finally:
            server.terminate()


async def _load(url, pid, probes):
    seconds, errors, memory = [], Counter(), []
    connections = [httpx.AsyncClient(base_url=url, timeout=SECONDS, trust_env=False) for _ in range(CLIENTS)]
    end = time.monotonic() + SECONDS

    async def client(http, pick):
        async with http:
            while (started := time.monotonic()) < end:
                request, (reach, node) = pick(_REQUESTS), pick(probes)
                try:
                    if await request(http, name(node)) != reach:
                        errors[f"{request.__name__}: wrong total"] += 1
                except httpx.HTTPStatusError as error:
                    errors[f"{request.__name__}: status {error.response.status_code}"] += 1
                except (httpx.HTTPError, LookupError) as error:
                    errors[f"{request.__name__}: {type(error).__name__}"] += 1
                seconds.append(time.monotonic() - started)

    async def watch():
        while time.monotonic() < end:
            memory.append(await asyncio.to_thread(_resident_bytes, pid))
            await asyncio.sleep(1)

    clients = (client(http, random.Random(seed).choice) for seed, http in enumerate(connections))
    await asyncio.gather(watch(), *clients)
    return seconds, errors, memory


def _resident_bytes(pid):
    return 1024 * int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)]))


async def _post(http, path, body, headers=None):
    """The reply's JSON, or that of its last event."""
    response = (await http.post(path, json=body, headers=headers)).raise_for_status()
    return json.loads(response.text.rpartition("\ndata: ")[2])


async def tool(http, entity):
    return (await _post(http, "/v1/tools/impact", {"entity": entity}))["total"]


async def question(http, entity, path="/v1/ask"):
    answer = await _post(http, path, {"question": f"What breaks if {entity} goes down?"})
    return answer["steps"][-1]["result"]["total"]


async def stream(http, entity):
    return await question(http, entity, "/v1/ask/stream")


async def mcp(http, entity):
    call = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": "impact", "arguments": {"entity": entity}},
    }
    return (await _post(http, "/mcp", call, _MCP_HEADERS))["result"]["structuredContent"]["total"]


_REQUESTS = (tool, question, stream, mcp)
