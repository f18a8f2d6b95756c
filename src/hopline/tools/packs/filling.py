"""Puts arguments into a plan. A `$name` stands for a whole value, so an argument can never add to the plan."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from copy import copy
from typing import Any

from hopline.tools.packs.parameters import Parameter

Location = tuple[str | int, ...]

_REFERENCE = re.compile(r"\$([A-Za-z]\w*)")
_FILTERS = ("where", "edge_where")
# A clause without its value, or a branch without its start, goes altogether.
_ESSENTIAL = ("value", "start")
_LEFT_OUT = object()


def filled(template: Any, arguments: Mapping[str, Any], starts: Mapping[str, Any] | None = None) -> Any:
    """What uses an argument that is None is left out. `starts` replaces arguments that stand as a start."""

    def fill(value: Any, values: Mapping[str, Any], depth_in_filter: int) -> Any:
        if isinstance(value, str):
            if reference := _REFERENCE.fullmatch(value):
                return _LEFT_OUT if (argument := values[reference[1]]) is None else argument
            return value[1:] if value.startswith("$$") else value
        if not isinstance(value, dict | list):
            return value
        inner = depth_in_filter and depth_in_filter + 1
        result = copy(value)  # A copy keeps the lines that errors are reported with.
        if isinstance(result, list):
            items = [(item, fill(item, values, inner)) for item in value]
            spliced = (new if isinstance(old, str) and isinstance(new, list) else [new] for old, new in items)
            result[:] = [item for some in spliced for item in some if item is not _LEFT_OUT]
            return _LEFT_OUT if value and not result else result
        for key, item in value.items():
            is_start = key == "start" and not inner and not isinstance(item, dict)
            given = {**values, **(starts or {})} if is_start else values
            result[key] = fill(item, given, inner or int(key in _FILTERS))
            if result[key] is _LEFT_OUT:
                del result[key]
                if key in _ESSENTIAL and (is_start or depth_in_filter > 1):
                    return _LEFT_OUT
        is_emptied = depth_in_filter > 1 and len(result) < len(value) and not result.keys() - {"or_missing"}
        return _LEFT_OUT if is_emptied else result

    own = {key: value for key, value in template.items() if key == "start"}
    if "default_start" in template and fill(own, arguments, 0) is _LEFT_OUT:
        template = copy(template)
        template["start"] = template["default_start"]
    plan = fill(template, arguments, 0)
    return None if plan is _LEFT_OUT else plan


def references(template: Any, at: Location = ()) -> Iterator[tuple[str, Location]]:
    """Each parameter that a plan uses, and where."""
    if isinstance(template, str) and (reference := _REFERENCE.fullmatch(template)):
        yield reference[1], at
    elif isinstance(template, dict | list):
        for key, item in template.items() if isinstance(template, dict) else enumerate(template):
            yield from references(item, (*at, key))


def trial_arguments(parameters: Mapping[str, Parameter]) -> list[dict[str, Any]]:
    """A few sets of arguments that between them take every bound and choice. The first leaves out all it may."""
    samples = {name: list(map(each.in_a_plan, each.samples)) for name, each in parameters.items()}
    turns = range(max(map(len, samples.values()), default=0))
    trials = [{name: values[turn % len(values)] for name, values in samples.items()} for turn in turns]
    unset = {name: None for name, each in parameters.items() if not each.is_required and each.default is None}
    return [trials[0] | unset, *trials[not unset :]] if trials else [{}]
