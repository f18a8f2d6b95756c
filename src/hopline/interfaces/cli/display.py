"""Results and answers for a person at a terminal. Graph text is never read as markup."""

from __future__ import annotations

import json
import shlex
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from rich.console import Console
from rich.text import Text

from hopline.answers.unchecked_marks import marked
from hopline.core.phrases import counted, listed
from hopline.core.results import Answer, Citation, Result, Row, Step
from hopline.interfaces.cli.columns_layout import laid_out
from hopline.interfaces.cli.invocation import printable
from hopline.sources.vocabulary import ASYNCHRONOUS, INFERRED
from hopline.tools.sentences import marks_of, oriented
from hopline.traversal.citations import hops_inside

_IN_THE_CHAIN = {"who_ships": ("direct", "through", "others")}
_NODE_FIELDS = ("id", "name", "label", "hops", "path", "also")
# The sentence above the rows has already said these.
_SAID = ("entity", "source", "target", "direction", "by_hops", "weighted_by", "label")
_SAID_BY_OPS = (
    "has_rota",
    "affected",
    "unowned_count",
    "bot_count",
    "change",
    "unmatched_files_count",
)
_OPS_TOOLS = ("blast_radius", "who_to_wake", "who_knows", "change_impact")
_OUTCOME_STYLES = {"answered": "bold", "from_memory": "bold", "not_in_graph": "yellow"}
_DISTANCE = "distance"
_WIDE = 10_000


class _Console(Console):
    def on_broken_pipe(self) -> None:
        # Rich would exit with 1, which here means an unknown name.
        raise BrokenPipeError


def console(*, stderr: bool = False) -> Console:
    """Output to a file or a pipe isn't wrapped."""
    screen = _Console(stderr=stderr, highlight=False, markup=False, emoji=False)
    if not screen.is_terminal:
        screen.width = _WIDE
    return screen


def show_answer(answer: Answer, *, steps: bool = True) -> None:
    screen = console()
    for step in answer.steps if steps else ():
        screen.print(step_line(step))
    last = next(
        (step.result for step in reversed(answer.steps) if step.result.outcome == answer.outcome), None
    )
    # Marks are for a model's words. Where every statement is Hopline's, this is just the text.
    show_result(last or Result(outcome=answer.outcome), marked(answer.text, answer.statements))
    if answer.fallback and not answer.stopped:
        screen.print(Text("The model's reply was replaced by this one, built from the results.", "yellow"))


def step_line(step: Step) -> Text:
    """The call, as it could be typed after `hopline call`."""
    arguments = (
        f"{name}={shlex.quote(_plain(value, compact=True))}" for name, value in step.arguments.items()
    )
    return Text(printable(" ".join(["›", step.tool, *arguments])), "dim")


def show_result(result: Result, sentence: str) -> None:
    screen = console()
    screen.print(Text(printable(sentence), _OUTCOME_STYLES.get(result.outcome, "red")))
    if result.rows:
        screen.print()
        show_table(_cells(result), heading=_DISTANCE if "by_hops" in result.values else None)
    said = (*_SAID, *(_SAID_BY_OPS if result.tool in _OPS_TOOLS else ()))
    if result.tool in ("graph_changes", "who_ships"):
        said = tuple(result.values)
    values = {
        name: value for name, value in result.values.items() if name not in said and value not in ([], {})
    }
    tables = {name: value for name, value in values.items() if _is_table(value)}
    for name, rows in tables.items():
        screen.print(Text(f"\n{printable(name)}", "bold"))
        show_table(rows)
    if fields := {
        name: value
        for name, value in values.items()
        if name not in tables and not _is_in(sentence, name, value, result)
    }:
        screen.print()
        for name, value in fields.items():
            screen.print(Text.assemble((f"{printable(name)}: ", "dim"), printable(_plain(value))))
    _show_citations(screen, result)
    if any(hop.get(INFERRED) for hop in hops_inside(result.rows)):
        screen.print(Text("\n~> is inferred: no file declares it.", "dim"))


def _show_citations(screen: Console, result: Result) -> None:
    """Each hop with its `file:line`, which terminals and editors make a link of."""
    if not result.citations:
        return
    screen.print()
    if not any(citation.line or citation.inferred for citation in result.citations):
        files = sorted({citation.file for citation in result.citations})
        screen.print(Text.assemble(("evidence: ", "dim"), printable(listed(files))))
        return
    hops = {(hop["source_id"], hop["type"], hop["target_id"]): hop for hop in hops_inside(result.rows)}
    with_types = len({relation for _, relation, _ in hops}) > 1
    rows = []
    for key, places in groupby(result.citations, lambda each: (each.source_id, each.type, each.target_id)):
        if hop := hops.get(key):
            arrow = _arrow(hop["type"] if with_types else None, marks_of(hop), onward=True)
            shown = f"{hop.get('source', key[0])} {arrow} {hop.get('target', key[2])}"
            rows.append({"hop": shown, "evidence": _places(list(places))})
    show_table(rows)


def _places(citations: Sequence[Citation]) -> Text:
    """The best in full. `--json` has the others."""
    best, *others = citations
    place = f"{best.file}:{best.line}" if best.line else best.file
    how = " from ".join(filter(None, ["inferred" if best.inferred else None, best.via]))
    notes = "; ".join(filter(None, [how, f"also in {len(others)} more" if others else None]))
    return Text.assemble(printable(place), (printable(f" ({notes})" if notes else ""), "dim"))


def show_table(rows: Sequence[Mapping[str, Any]], heading: str | None = None) -> None:
    def cell(value: Any) -> Text:
        return value if isinstance(value, Text) else Text(printable(_plain(value)))

    if rows:
        screen = console()
        cells = [{printable(name): cell(value) for name, value in row.items()} for row in rows]
        screen.print(laid_out(screen, cells, heading), soft_wrap=True)


def _cells(result: Result) -> list[dict[str, Any]]:
    """The rows as table cells: paths as chains, and a walk's rows under their distance."""
    rows = result.rows
    if not all(isinstance(row.get("hops"), int) and isinstance(row.get("path"), list) for row in rows):
        return [_brief(row, result.tool) for row in rows]
    many_labels = len({row.get("label") for row in rows}) > 1
    many_types = (
        len({hop["type"] for row in rows for hop in row["path"]}) > 1 or "by_hops" not in result.values
    )

    def cells(row: Row) -> dict[str, Any]:
        extra = {
            name: value
            for name, value in row.items()
            if name not in _NODE_FIELDS + _IN_THE_CHAIN.get(result.tool, ())
            and (not value or value != row["path"])
        }
        named = {"name": Text(printable(str(row.get("name", ""))), "bold cyan")}
        label = {"label": row.get("label")} if many_labels else {}
        paths = (path for path in (row["path"], *row.get("also", ())) if path)
        chains = [_chain({**row, "path": path}, many_types) for path in paths]
        return named | label | extra | ({"path": Text("\n").join(chains)} if chains else {})

    if "by_hops" not in result.values:
        return [cells(row) for row in rows]
    grouped: list[dict[str, Any]] = []
    for hops, group in groupby(rows, key=lambda row: row["hops"]):
        first, *rest = map(cells, group)
        total = result.values["by_hops"].get(str(hops), 0)
        part = f" ({len(rest) + 1} of {total:,})" if total > len(rest) + 1 else ""
        grouped += [{_DISTANCE: Text(counted(hops, "hop") + part, "bold"), **first}, *rest]
    return grouped


def _brief(row: Row, tool: str) -> Row:
    """A record has more fields than a terminal has room for. `--json` gives them all."""
    if tool in ("recall", "remember", "correct"):
        state = "stale" if row["stale"] else row["status"]
        about = {"entity": row["entity"]} if "entity" in row else {}
        return {
            "id": row["id"],
            "at": row["at"][:10],
            "kind": row["kind"],
            **about,
            "state": state,
            "text": row["text"],
        }
    if tool in ("tasks", "create_task", "claim_task", "update_task"):
        return {name: value for name, value in row.items() if value and name not in ("at", "creator")}
    if tool == "graph_changes":
        is_edge = row["kind"] == "edge"
        ends = f"{row['source']} {_arrow(row['type'], (), onward=True)} {row['target']}" if is_edge else None
        values = {name: row[name] for name in ("properties", "before", "after") if row.get(name)}
        return {
            "change": row["change"],
            "kind": row.get("label", "edge"),
            "what": ends or row["name"],
            **values,
        }
    return row


def _chain(row: Row, with_types: bool) -> Text:
    hops = oriented(row)
    chain = Text(printable(hops[0].near))
    for hop in hops:
        arrow = _arrow(hop.type if with_types else None, hop.marks, onward=hop.onward)
        chain.append(f" {printable(arrow)} ", "dim")
        chain.append(printable(hop.far))
    return chain


def _arrow(relation: str | None, marks: Sequence[str], *, onward: bool) -> str:
    """Most hops of a discovered graph are inferred, so that mark is a wavy arrow and not a word."""
    words = ",".join(filter(None, [relation, ASYNCHRONOUS if ASYNCHRONOUS in marks else None]))
    if INFERRED in marks:
        shaft = f"~{words}~" if words else "~"
        return f"{shaft}>" if onward else f"<{shaft}"
    shaft = f"─{words}─" if words else ""
    return f"{shaft}→" if onward else f"←{shaft}"


def _is_in(sentence: str, name: str, value: Any, result: Result) -> bool:
    """Whether printing the value would only repeat the sentence, or count a list that is beside it."""
    if isinstance(value, list):
        return name != "relations" and all(str(each) in sentence for each in value)
    counts = name.removesuffix("_count")
    return counts != name and any(
        isinstance(result.values.get(each), list) for each in (counts, f"{counts}s")
    )


def _is_table(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _plain(value: Any, *, compact: bool = False) -> str:
    if isinstance(value, str):
        return value
    if compact:
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)
    if isinstance(value, dict):
        return _mapping(value)
    if isinstance(value, list):
        items = list(map(_plain, value))
        return ("; " if any(", " in item for item in items) else ", ").join(items)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.4g}" if abs(value) < 1 else f"{round(value, 2):,}"
    return "" if value is None else json.dumps(value)


def _mapping(value: Mapping[str, Any]) -> str:
    if {"id", "name", "label"} <= value.keys():
        return str(value["name"])
    if {"source", "type", "target", "source_id"} <= value.keys():
        properties = f" ({_plain(value['properties'])})" if value.get("properties") else ""
        arrow = _arrow(str(value["type"]), marks_of(value), onward=True)
        return f"{value['source']} {arrow} {value['target']}{properties}"
    return ", ".join(f"{name}: {_plain(item)}" for name, item in value.items())
