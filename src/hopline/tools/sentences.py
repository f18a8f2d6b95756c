"""Results in plain words, with no model. This is also the reply when a model's own fails its check."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from hopline.core.phrases import counted, listed
from hopline.core.results import Result, Row
from hopline.sources.vocabulary import HOP_MARKS, SERVICE
from hopline.tools.bounds import PAST_THE_END
from hopline.tools.definition import Tool


def sentence(result: Result, tool: Tool[Any] | None = None) -> str:
    if result.total and not result.rows and (result.message or "").startswith(PAST_THE_END):
        said = str(result.message)
    elif result.outcome in ("answered", "from_memory"):
        said = tool.sentence(result) if tool and tool.sentence else _generic(result)
    else:
        said = result.message or "The graph holds nothing on this, which may be a gap in the graph."
    if result.message and result.message not in said:
        said += f" {result.message}"
    if result.candidates:
        names = [each.id if result.outcome == "ambiguous" else each.name for each in result.candidates]
        said += f" Did you mean {listed(list(dict.fromkeys(names)), joiner='or')}?"
    return f"{said} {result.hint}" if result.hint else said


def names_in(result: Result) -> str:
    return listed([str(row["name"]) for row in result.rows], result.total)


def staleness(sources: int) -> str | None:
    if not sources:
        return None
    return f"{counted(sources, 'source')} couldn't be read at the last sync, so facts may be out of date."


def total_of(result: Result, noun: str, plural: str | None = None) -> str:
    return f"{'' if result.total_exact else 'at least '}{counted(result.total, noun, plural)}"


def counted_as(count: int, label: str | None) -> str:
    """Such as `3 services` where all have that label, and otherwise `3 entities`."""
    return counted(count, "service") if label == SERVICE else counted(count, "entity", "entities")


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


class ReadHop(NamedTuple):
    """A hop as it is read, from the name before it to the name after it."""

    near: str
    type: str
    onward: bool
    """Whether its arrow points from `near` to `far`."""
    marks: list[str]
    far: str


def marks_of(hop: Mapping[str, Any]) -> list[str]:
    """`inferred` and `asynchronous`, as far as the hop is either."""
    return [mark for mark in HOP_MARKS if hop.get(mark)]


def oriented(row: Row) -> list[ReadHop]:
    """The row's path in reading order."""
    path: list[Mapping[str, str]] = row.get("path") or []
    if not path:
        return []

    def read_from(at: str) -> tuple[list[ReadHop], str]:
        hops = []
        for hop in path:
            if at not in (hop["source_id"], hop["target_id"]):
                break
            near, far = ("source", "target") if hop["source_id"] == at else ("target", "source")
            hops.append(ReadHop(hop[near], hop["type"], near == "source", marks_of(hop), hop[far]))
            at = hop[f"{far}_id"]
        return hops, at

    def fit(start: str) -> tuple[int, bool]:
        hops, end = read_from(start)
        return len(hops), end == row.get("id") or (start == row.get("id") and hops[0].onward)

    return read_from(max(path[0]["source_id"], path[0]["target_id"], key=fit))[0]


def chain_text(row: Row) -> str:
    """Such as `checkout -[DEPENDS_ON, inferred]-> cart <-[OWNS]- shop`."""
    hops = oriented(row)
    text = hops[0].near if hops else ""
    for hop in hops:
        shaft = f"-[{', '.join([hop.type, *hop.marks])}]-"
        text += f" {shaft}> {hop.far}" if hop.onward else f" <{shaft} {hop.far}"
    return text


def _generic(result: Result) -> str:
    parts = [result.message] if result.message else []
    if result.rows and all("name" in row for row in result.rows):
        parts.append(f"Found {total_of(result, 'match', 'matches')}: {names_in(result)}.")
    elif result.rows:
        rows = [_fields(row) for row in result.rows]
        parts.append(
            f"Found {total_of(result, 'row')}: {listed([f'({row})' for row in rows], result.total)}."
        )
    elif fields := _fields(result.values):
        parts.append(f"{capitalised(fields)}.")
    return " ".join(parts) or f"Found {total_of(result, 'match', 'matches')}."


def _fields(values: Mapping[str, Any]) -> str:
    plain = {name: value for name, value in values.items() if isinstance(value, str | int | float)}
    return ", ".join(f"{name.replace('_', ' ')}: {value}" for name, value in plain.items())
