"""A read that times out is tried once more, narrower."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from hopline.core.results import Step
from hopline.tools.definition import Tool
from hopline.tools.toolbox import Toolbox


def run_call(toolbox: Toolbox, name: str, arguments: Mapping[str, Any], *, retry: bool = True) -> list[Step]:
    """The call, and a narrower one if it was a read that timed out."""
    steps = [Step(tool=name, arguments=dict(arguments), result=toolbox.call(name, arguments))]
    tool = toolbox.catalogue.get(name)
    timed_out = retry and steps[0].result.reason == "timeout"
    if timed_out and tool and not tool.writes and (less := narrower(tool, arguments)):
        steps.append(Step(tool=name, arguments=less, result=toolbox.call(name, less)))
    return steps


def narrower(tool: Tool[Any], arguments: Mapping[str, Any]) -> dict[str, Any] | None:
    """The same call with half the hops or, failing that, a fifth of the rows. None if it has neither."""
    given = {name: value for name, value in arguments.items() if value is not None}

    def current(name: str) -> int:
        field = tool.arguments.model_fields.get(name)
        value = given.get(name, field.default) if field else None
        return int(str(value)) if str(value).isdecimal() else 0

    if (depth := current("depth")) > 1:
        return given | {"depth": depth // 2}
    if (shorter := _with_fewer_hops(given)) != given:
        return dict(shorter)
    if (limit := current("limit")) > 1:
        return given | {"limit": max(1, limit // 5)}
    return None


def _with_fewer_hops(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_with_fewer_hops, value))
    if not isinstance(value, dict):
        return value
    plan = {name: _with_fewer_hops(item) for name, item in value.items()}
    most, least = plan.get("max_hops"), plan.get("min_hops") or 1
    if isinstance(most, int) and isinstance(least, int):
        plan["max_hops"] = min(most, max(least, most // 2))
    return plan
