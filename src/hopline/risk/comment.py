"""An assessment as a short Markdown comment for a pull request. Nothing from the repository is read as markup."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from hopline.core.phrases import counted, listed
from hopline.core.results import Result, Row
from hopline.risk.assessment import Assessment
from hopline.risk.flowchart import flowchart
from hopline.risk.rules import Finding, place_of
from hopline.risk.snapshot import Dependency
from hopline.tools.sentences import counted_as, marks_of

_MOST_ROWS = 15
_MOST_ITEMS = 10
_LONGEST_TEXT = 200


def comment(assessment: Assessment) -> str:
    result = assessment.result
    blocks = [
        _heading(result),
        _findings("Fails", assessment.failures),
        _findings("Warning", assessment.warnings),
        _summary(result),
        _table(result.rows),
        _dependencies("added", result.values["edges_added"]),
        _dependencies("removed", result.values["edges_removed"]),
        _picture(result),
        _unmatched(result),
        _as_text(" ".join(filter(None, [result.message, result.hint]))),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _code(text: Any) -> str:
    """As code, so that a name is no link and `@team` calls nobody."""
    shown = str(text) if len(str(text)) <= _LONGEST_TEXT else f"{str(text)[:_LONGEST_TEXT]}…"
    if shown.strip() and all(each.isalnum() or each in " .,:/@_-" for each in shown):
        return f"`{shown}`"
    return f"<code>{_as_text(shown)}</code>"


def _as_text(text: str) -> str:
    """Punctuation becomes character references, which Markdown shows and doesn't act on."""
    printable = (each if each.isprintable() else " " for each in text)
    return "".join(each if each.isalnum() or each in " .,'-…" else f"&#{ord(each)};" for each in printable)


def _heading(result: Result) -> str:
    if not result.values["files_count"]:
        return "### There is no change to check"
    if not result.total:
        return "### Hopline knows of no service that this change touches"
    return f"### This change puts {counted_as(result.total, result.values.get('label'))} at risk"


def _findings(title: str, findings: Sequence[Finding]) -> str:
    return _items([f"**{title} ({each.rule}):** {each.said(_code)}" for each in findings])


def _summary(result: Result) -> str:
    values, said = result.values, []
    if libraries := values["libraries"]:
        said.append(f"Shared code changed: {listed(list(map(_code, libraries)))}.")
    if count := values.get("critical_count"):
        said.append(f"Critical: {listed(list(map(_code, values['critical'])), count)}.")
    if count := values.get("owner_count"):
        said.append(f"Owners: {listed(list(map(_code, values['owners'])), count)}.")
    return " ".join(said)


def _table(rows: Sequence[Row]) -> str:
    if not rows:
        return ""
    columns = ["Service", "Why", *(name.capitalize() for name in ("tier", "owners") if name in rows[0])]
    lines = [columns, ["---"] * len(columns), *(list(_cells(row)) for row in rows[:_MOST_ROWS])]
    rest = f"\n\n{len(rows) - _MOST_ROWS:,} more are not listed." if len(rows) > _MOST_ROWS else ""
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines) + rest


def _cells(row: Row) -> Iterator[str]:
    yield _code(row["name"])
    if row["path"]:
        stops = " → ".join(" ".join([_code(hop["target"]), *_marks(hop)]) for hop in row["path"])
        yield f"needs {stops}"
    else:
        yield next((state for state in ("added", "removed") if row.get(state)), "changed")
    if "tier" in row:
        yield "" if row["tier"] is None else _code(row["tier"]) + (" **critical**" if row["critical"] else "")
    if "owners" in row:
        yield listed(list(map(_code, row["owners"])), most=3) or "none recorded"


def _marks(hop: Dependency) -> list[str]:
    return [f"({', '.join(marks)})"] if (marks := marks_of(hop)) else []


def _dependencies(what: str, hops: Sequence[Dependency]) -> str:
    def line(hop: Dependency) -> str:
        place = [f"at {_code(place_of(hop))}"] if hop["file"] else []
        return " ".join([_code(hop["source"]), "→", _code(hop["target"]), *_marks(hop), *place])

    return f"**Dependencies {what}**\n\n{_items(list(map(line, hops)))}" if hops else ""


def _picture(result: Result) -> str:
    if not any(row["path"] for row in result.rows):
        return ""
    key = "An arrow points at what a service needs, and a dotted one is inferred. Bold is changed, and red is critical."
    return f"```mermaid\n{flowchart(result)}```\n\n<sub>{key}</sub>"


def _unmatched(result: Result) -> str:
    if not (count := result.values["unmatched_files_count"]):
        return ""
    title = f"{counted(count, 'changed file belongs', 'changed files belong')} to no service"
    files = _items(list(map(_code, result.values["unmatched_files"])), count)
    return f"<details><summary>{title}</summary>\n\n{files}\n\n</details>"


def _items(lines: Sequence[str], total: int = 0) -> str:
    rest = max(total, len(lines)) - _MOST_ITEMS
    return "\n".join(
        f"- {line}" for line in [*lines[:_MOST_ITEMS], *([f"and {rest:,} more"] if rest > 0 else [])]
    )
