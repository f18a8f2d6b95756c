"""A result as compact text for a model: by name, each hop once, in a stable order, within a token budget."""

from __future__ import annotations

import json
from bisect import bisect_left
from collections import defaultdict
from typing import Any, Literal, NamedTuple

from hopline.core.results import Result, Row
from hopline.tools.sentences import marks_of

Form = Literal["json", "triples"]

DEFAULT_TOKENS = 2_000
# Names and JSON punctuation split into more tokens than prose does, so this errs on the safe side.
_BYTES_A_TOKEN = 3
_MOST_CITED = 8


class Rendered(NamedTuple):
    text: str
    result: Result
    """What the text shows: the result, or a copy that was cut to the budget and says so."""


def render(result: Result, tokens: int = DEFAULT_TOKENS, form: Form = "json") -> Rendered:
    def text_of(shown: Result) -> str:
        compact = _compact(shown)
        return _json(compact) if form == "json" else _triples(compact)

    def fits(shown: Result) -> bool:
        return len(text_of(shown).encode(errors="replace")) <= tokens * _BYTES_A_TOKEN

    shown = result
    if not fits(result):
        # Rows go first. Long lists and texts inside them are shortened only if a single row is still too big.
        widths = (None, 200, 50, 20, 8, 3, 1)
        width = next((width for width in widths if fits(_cut(result, 1, width))), widths[-1])
        rows = bisect_left(
            range(1, len(result.rows) + 1), True, key=lambda n: not fits(_cut(result, n, width))
        )
        shown = _cut(result, rows, width)
    return Rendered(text_of(shown), shown)


def _cut(result: Result, rows: int, width: int | None) -> Result:
    kept = [
        {
            name: value if name in ("id", "name", "label", "path", "also") else _short(value, width)
            for name, value in row.items()
        }
        for row in result.rows[:rows]
    ]
    values = {name: _short(value, width) for name, value in result.values.items()}
    cut = result.model_copy(update={"rows": kept, "values": values, "reason": None})
    what = (
        f"to {len(kept)} rows of {result.total:,}" if len(kept) < len(result.rows) else "within long values"
    )
    return cut.cut("token_budget", f"Cut {what} to fit the token budget; ask for less at a time.")


def _short(value: Any, width: int | None) -> Any:
    if width is None:
        return value
    if isinstance(value, str) and len(value) > (most := 40 + 10 * width):
        return f"{value[:most]}… <{len(value):,} characters>"
    if isinstance(value, list):
        rest = [f"… <{len(value) - width:,} more>"] if len(value) > width else []
        return [_short(item, width) for item in value[:width]] + rest
    if isinstance(value, dict):
        items = list(value.items())
        more = {"…": f"<{len(items) - width - 4:,} more>"} if len(items) > width + 4 else {}
        return {name: _short(item, width) for name, item in items[: width + 4]} | more
    return value


def _compact(result: Result) -> dict[str, Any]:
    hops = [
        hop
        for row in result.rows
        if _is_node(row)
        for path in (row["path"], *row.get("also", ()))
        for hop in path
    ]
    ids: dict[str, set[str]] = defaultdict(set)
    for name, node_id in (
        *((row["name"], row["id"]) for row in result.rows if _is_node(row)),
        *((hop[end], hop[f"{end}_id"]) for hop in hops for end in ("source", "target")),
    ):
        ids[name].add(node_id)

    def called(name: str, node_id: str) -> str:
        if len(ids[name]) == 1:
            return name
        return node_id if name in node_id else f"{name} ({node_id})"

    def brief(row: Row) -> Row:
        if not _is_node(row):
            return row
        # A Cypher row repeats its path under the name of its column.
        row = {key: value for key, value in row.items() if not value or value != row["path"]}
        kept = {
            key: value
            for key, value in row.items()
            if key not in ("id", "path", "also") and (key != "hops" or value)
        }
        return kept | {"name": called(row["name"], row["id"])}

    places = _places(result)

    def edge(hop: Row) -> tuple[str, ...]:
        source, target = (called(hop[end], hop[f"{end}_id"]) for end in ("source", "target"))
        place = places.get((hop["source_id"], hop["type"], hop["target_id"]))
        return source, hop["type"], target, *marks_of(hop), *filter(None, [place])

    fields = {
        "tool": result.tool,
        "outcome": result.outcome,
        "message": result.message,
        "candidates": [candidate.id for candidate in result.candidates],
        "total" if result.total_exact else "total_at_least": result.total or None,
        "truncated": result.reason,
        "hint": result.hint,
        "values": result.values,
        "rows": [brief(row) for row in result.rows],
        "edges": list(dict.fromkeys(map(edge, hops))),
    }
    return {name: value for name, value in fields.items() if value}


def _places(result: Result) -> dict[tuple[str, str, str], str]:
    """The first file and line of each hop, where there are few. The reader is shown them all in any case."""
    cited = (each for each in reversed(result.citations) if each.line)
    places = {(each.source_id, each.type, each.target_id): f"{each.file}:{each.line}" for each in cited}
    return places if len(places) <= _MOST_CITED else {}


def _is_node(row: Row) -> bool:
    """A row of a Cypher query has whatever columns the query gave it."""
    path = row.get("path")
    named = all(isinstance(row.get(key), str) for key in ("id", "name"))
    return (
        named and isinstance(path, list) and all(isinstance(hop, dict) and "source_id" in hop for hop in path)
    )


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _triples(compact: dict[str, Any]) -> str:
    """One fact a line. Text that could pass for a line, or for an arrow, is quoted."""

    def word(value: Any) -> str:
        plain = isinstance(value, str) and value.isprintable() and "->" not in value and '"' not in value
        return value if plain else _json(value)

    lines = [f"{name}: {word(value)}" for name, value in compact.items() if name not in ("rows", "edges")]
    lines += (
        "- " + "; ".join(f"{word(k)}: {word(v)}" for k, v in row.items()) for row in compact.get("rows", ())
    )
    lines += (
        " ".join([f"{word(a)} -[{word(kind)}]-> {word(b)}", *map(word, more)])
        for a, kind, b, *more in compact.get("edges", ())
    )
    return "\n".join(lines)
