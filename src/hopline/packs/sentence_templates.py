"""A pack tool's sentences: `{account} has {open_tickets:open ticket}`. A slot is a name, and never code."""

from __future__ import annotations

import re
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from hopline.core.results import Result
from hopline.core.values import shown
from hopline.packs.pack_file import ToolEntry
from hopline.tools.definition import Arguments
from hopline.tools.plan_results import in_words, rows_in_words
from hopline.traversal.plans import periods
from hopline.traversal.plans.language import ENTITY, LOWER_BOUNDS

OF_EVERY_RESULT = ("total", "names", "rows")

_SLOT = re.compile(r"\{(\w+)(?::([^{}/]+)(?:/([^{}]+))?)?\}")


def slots(template: str | None) -> list[str]:
    return [slot[1] for slot in _SLOT.finditer(template or "")]


def arguments_in_words(entry: ToolEntry, arguments: Arguments, names: Mapping[str, Any]) -> dict[str, Any]:
    """What a sentence calls each argument. `names` has those of entities, as the graph spells them."""
    said = {}
    for name, parameter in entry.parameters.items():
        value = names.get(name, getattr(arguments, name))
        value = periods.in_words(value) if isinstance(value, timedelta) else shown(value)
        said[name] = parameter.unset if value is None else value
    return said


def keep_for_sentence(result: Result, entry: ToolEntry, said: Mapping[str, Any]) -> None:
    """A sentence is made from the result alone, so the result holds the arguments that it mentions."""
    for name in slots(entry.sentence):
        if name in said and not (name == entry.subject and ENTITY in result.values):
            result.values.setdefault(name, said[name])


def worded(template: str, values: Mapping[str, Any], lower_bounds: tuple[str, ...] = ()) -> str:
    def fill(slot: re.Match[str]) -> str:
        name, noun, plural = slot.groups()
        value = values.get(name)
        amount = f"{'at least ' * (name in lower_bounds)}{in_words(value)}"
        if noun is None:
            return amount
        return f"{'an unknown number of' if value is None else amount} {noun if value == 1 else plural or noun + 's'}"

    return _SLOT.sub(fill, template).strip()


def result_in_words(template: str, entry: ToolEntry, result: Result) -> str:
    # Rows that are a top few by design aren't followed by "and 4 more".
    total = result.total if entry.is_paged else 0
    values: dict[str, Any] = {
        "total": result.total,
        "names": rows_in_words(result.rows, total, detailed=False) or "none",
        "rows": rows_in_words(result.rows, total) or "none",
    }
    if entry.subject and ENTITY in result.values:
        values[entry.subject] = result.values[ENTITY]
    bounded = (*result.values.get(LOWER_BOUNDS, ()), *(() if result.total_exact else ("total",)))
    said = worded(template, values | result.values, bounded)
    return f"{said} {result.message}" if result.message else said
