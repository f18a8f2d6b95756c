"""Small calls and questions from 10 clients and from 50, and what a request costs the server."""

import asyncio
import json
import os
import random
import time
from collections import Counter
from pathlib import Path
from urllib.parse import urlsplit

import hopline
from benchmarks.estate import name
from benchmarks.serving import serving

SECONDS = 60
_ROUNDS = 6


def run(report, estate, size=100_000, seconds=SECONDS):
    graph = estate(size)
    small = [(reach, name(node)) for reach, node in graph.sampled_reach if 0 < reach <= 20][:200]
    done, errors, spent = Counter(), Counter(), Counter()
    with serving(graph.store) as (url, pid), hopline.connect(graph.store) as local:
        asyncio.run(_load(url, small, 10, 1, (_call, _question), Counter()))
        # In turn, so that a noisy machine slows them alike.
        for _ in range(_ROUNDS):
            for clients in (10, 50):
                done[clients] += asyncio.run(
                    _load(url, small, clients, seconds / _ROUNDS, (_call, _question), errors)
                )
            before = _processor_seconds(pid)
            calls = asyncio.run(_load(url, small, 10, 1, (_call,), errors))
            spent["server"] += _processor_seconds(pid) - before
            before = time.process_time()
            for at in range(calls):
                local.call("impact", entity=small[at % len(small)][1])
            spent["local"] += time.process_time() - before
            done["calls"] += calls
    few, many = done[10] / seconds, done[50] / seconds
    figure = f"{many:,.0f} requests a second against {few:,.0f}: {many / few:.2f}x"
    report.line("50 clients against 10", figure, done[50] >= done[10], ">= 1x")
    report.line("errors", dict(errors) or 0, not errors, "none")
    report.within(
        "the server's processor time for a call", *(spent[each] / done["calls"] for each in spent), 3
    )


def _call(entity):
    return "/v1/tools/impact", {"entity": entity}


def _question(entity):
    return "/v1/ask", {"question": f"What breaks if {entity} goes down?"}


async def _load(url, probes, clients, seconds, kinds, errors):
    """Speaks HTTP by hand: a client library would need more processor time than the server does."""
    address, end = urlsplit(url), time.monotonic() + seconds

    async def client(pick):
        reader, writer = await asyncio.open_connection(address.hostname, address.port)
        count = 0
        while time.monotonic() < end:
            reach, entity = pick(probes)
            path, arguments = pick(kinds)(entity)
            body = json.dumps(arguments)
            head = f"POST {path} HTTP/1.1\r\nHost: {address.netloc}\r\nContent-Type: application/json\r\n"
            writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
            headers = (await reader.readuntil(b"\r\n\r\n")).decode().lower()
            reply = json.loads(
                await reader.readexactly(int(headers.partition("content-length: ")[2].split()[0]))
            )
            result = reply["steps"][-1]["result"] if "steps" in reply else reply
            if result.get("total") != reach:
                errors[f"{path}: {headers.splitlines()[0]}"] += 1
            count += 1
        writer.close()
        return count

    return sum(await asyncio.gather(*(client(random.Random(seed).choice) for seed in range(clients))))


def _processor_seconds(pid):
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
