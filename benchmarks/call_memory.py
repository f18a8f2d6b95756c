"""The server's peak memory at 300,000 nodes, for one of the largest calls and for twelve at once."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

from benchmarks.estate import name
from benchmarks.serving import serving

AT_ONCE = 12
_STEP = {"relation": "DEPENDS_ON", "direction": "both", "min_hops": 1, "max_hops": 16}
CALLS = {
    "follow": {"start": name(0), "steps": [_STEP] * 8},
    "impact": {"entity": name(0), "depth": 8},
    "path": {"source": name(299_999), "target": name(299_998), "count": 5},
    "rank": {"method": "pagerank"},
    "clusters": {},
    "backbone": {},
}


def run(report, estate):
    store = estate(300_000).store
    for tool in CALLS:
        (one, _), (many, outcomes) = (_cost(store, tool, callers) for callers in (1, AT_ONCE))
        figure = (
            f"{one / 1e6:.0f} MB for one, {many / 1e6:.0f} MB for {AT_ONCE} ({outcomes}): {many / one:.2f}x"
        )
        report.line(tool, figure, many <= 2.5 * one, "<= 2.5x")


def _cost(store, tool, callers):
    """Peak bytes, and how the calls ended. The server is new, so that no result comes from its cache."""
    with serving(store) as (url, pid), ThreadPoolExecutor(callers) as pool:

        def call(_):
            reply = httpx.post(f"{url}/v1/tools/{tool}", json=CALLS[tool], timeout=None, trust_env=False)
            result = reply.raise_for_status().json()
            return result.get("reason") or result["outcome"]

        outcomes = Counter(pool.map(call, range(callers)))
        peak = int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0])
    return 1024 * peak, ", ".join(f"{count} {outcome}" for outcome, count in outcomes.items())
