"""The services at risk as a Mermaid flowchart that stays small, however many they are."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from hopline.core.results import Result, Row
from hopline.sources.export.diagram import mermaid_text
from hopline.sources.vocabulary import ASYNCHRONOUS, INFERRED, LIBRARY

MOST_DRAWN = 16
_MOST_TOUCHED = 6
_LONGEST_NAME = 40
_OTHERS_TOUCHED = "others touched"
_STYLES = ("classDef touched stroke-width:3px,font-weight:bold", "classDef critical stroke:#d1242f")


class _Link(NamedTuple):
    """From a row to what it needs, one hop nearer the change."""

    needed: str
    hop: Mapping[str, Any]


def flowchart(result: Result) -> str:
    """What changed, then the critical services, then the nearest. The rest are counted beside what they need."""
    rows = {row["id"]: row for row in result.rows}
    links = {row["id"]: _link(row, rows) for row in result.rows if row["path"]}
    names = {row["path"][-1]["target_id"]: row["path"][-1]["target"] for row in result.rows if row["path"]}
    touched = [*(each for each in names if each not in rows), *(each for each in rows if each not in links)]
    names |= {row["id"]: row["name"] for row in result.rows}

    drawn = _chosen(rows, links, touched)
    handles = {node: f"n{number}" for number, node in enumerate([*drawn, _OTHERS_TOUCHED])}
    lines = [f'{handles[node]}["{_caption(names[node], node)}"]' for node in drawn]
    if others := len(touched[_MOST_TOUCHED:]):
        lines.append(f'{handles[_OTHERS_TOUCHED]}["{others:,} more that changed"]')

    def nearest_drawn(node: str) -> str:
        while node not in handles and node in links:
            node = links[node].needed
        return handles.get(node, handles[_OTHERS_TOUCHED])

    for node in drawn:
        if link := links.get(node):
            lines.append(f"{handles[node]} {_arrow(link.hop)} {nearest_drawn(link.needed)}")
    left_out = Counter(nearest_drawn(node) for node in links if node not in handles)
    lines += (f'{handle}more(["{count:,} more"]) --> {handle}' for handle, count in left_out.items())
    lines += _classes(handles, touched, rows)
    return "flowchart LR\n" + "".join(f"  {line}\n" for line in lines)


def _link(row: Row, rows: Mapping[str, Row]) -> _Link:
    stops = [hop["target_id"] for hop in row["path"]]
    return _Link(next((stop for stop in stops if stop in rows), stops[-1]), row["path"][0])


def _chosen(rows: Mapping[str, Row], links: Mapping[str, _Link], touched: list[str]) -> list[str]:
    """A service is drawn only with the whole chain that reaches it."""
    drawn = dict.fromkeys(touched[:_MOST_TOUCHED])
    for node in sorted(links, key=lambda each: not rows[each].get("critical")):
        chain = []
        while node in links and node not in drawn:
            chain.append(node)
            node = links[node].needed
        if len(drawn) + len(chain) <= MOST_DRAWN:
            drawn |= dict.fromkeys(reversed(chain))
    return list(drawn)


def _caption(name: str, node_id: str) -> str:
    short = name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 3]}..."
    return mermaid_text(f"{short}, a library" if node_id.startswith(f"{LIBRARY}:") else short)


def _arrow(hop: Mapping[str, Any]) -> str:
    arrow = "-.->" if hop.get(INFERRED) else "-->"
    return f"{arrow}|{ASYNCHRONOUS}|" if hop.get(ASYNCHRONOUS) else arrow


def _classes(handles: Mapping[str, str], touched: list[str], rows: Mapping[str, Row]) -> Iterator[str]:
    yield from _STYLES
    critical = [node for node, row in rows.items() if row.get("critical")]
    for name, nodes in (("touched", touched), ("critical", critical)):
        if members := [handles[node] for node in nodes if node in handles]:
            yield f"class {','.join(members)} {name}"
