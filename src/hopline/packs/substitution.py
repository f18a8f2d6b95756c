"""Puts arguments into a plan. A `$name` stands for a whole value, so an argument can never add to the plan."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from copy import copy
from typing import Any, NamedTuple

from hopline.packs.parameters import Parameter

Location = tuple[str | int, ...]

_REFERENCE = re.compile(r"\$([A-Za-z]\w*)")
_FILTERS = ("where", "edge_where")
_LEFT_OUT = object()


def filled(
    template: dict[str, Any], arguments: Mapping[str, Any], starts: Mapping[str, Any] | None = None
) -> Any:
    """What uses an argument that is None is left out, and that may be the whole plan, which gives None.

    `starts` replaces arguments where they stand as a start.
    """
    filler = _Filler(arguments, {**arguments, **(starts or {})})
    if "default_start" in template and filler.value(template.get("start"), arguments, 0) is _LEFT_OUT:
        template = copy(template)
        template["start"] = template["default_start"]
    plan = filler.value(template, arguments, 0)
    return None if plan is _LEFT_OUT else plan


class _Filler(NamedTuple):
    """It fills copies, which keep the lines that errors are reported with. `depth` counts from a filter's key."""

    arguments: Mapping[str, Any]
    starts: Mapping[str, Any]

    def value(self, value: Any, given: Mapping[str, Any], depth: int) -> Any:
        if isinstance(value, dict):
            return self._mapping(value, depth)
        if isinstance(value, list):
            return self._list(value, given, depth)
        if isinstance(value, str) and (reference := _REFERENCE.fullmatch(value)):
            return _LEFT_OUT if (argument := given[reference[1]]) is None else argument
        return value[1:] if isinstance(value, str) and value.startswith("$$") else value

    def _list(self, items: list[Any], given: Mapping[str, Any], depth: int) -> Any:
        result = copy(items)
        result.clear()
        for item in items:
            if (new := self.value(item, given, depth and depth + 1)) is not _LEFT_OUT:
                result += new if isinstance(item, str) and isinstance(new, list) else [new]
        return _LEFT_OUT if items and not result else result

    def _mapping(self, mapping: dict[str, Any], depth: int) -> Any:
        result = copy(mapping)
        for key, item in mapping.items():
            is_start = key == "start" and not depth
            given = self.starts if is_start else self.arguments
            result[key] = self.value(item, given, depth + 1 if depth else int(key in _FILTERS))
            if result[key] is _LEFT_OUT:
                del result[key]
                # A branch without its start, or a clause without its value, goes altogether.
                if is_start or (key == "value" and depth > 1):
                    return _LEFT_OUT
        is_emptied = depth > 1 and len(result) < len(mapping) and not result.keys() - {"or_missing"}
        return _LEFT_OUT if is_emptied else result


def texts(template: Any, at: Location = ()) -> Iterator[tuple[str, Location]]:
    """Each value in a plan that is text, and where it is."""
    if isinstance(template, str):
        yield template, at
    elif isinstance(template, dict | list):
        for key, item in template.items() if isinstance(template, dict) else enumerate(template):
            yield from texts(item, (*at, key))


def references(template: Any) -> Iterator[tuple[str, Location]]:
    """Each parameter that a plan uses, and where."""
    return ((found[1], at) for text, at in texts(template) if (found := _REFERENCE.fullmatch(text)))


def trial_arguments(parameters: Mapping[str, Parameter]) -> list[dict[str, Any]]:
    """A few sets of arguments that between them take every bound and choice. The first leaves out all it may."""
    samples = {name: list(map(each.in_a_plan, each.samples)) for name, each in parameters.items()}
    turns = range(max(map(len, samples.values()), default=0))
    trials = [{name: values[turn % len(values)] for name, values in samples.items()} for turn in turns]
    unset = {name: None for name, each in parameters.items() if not each.is_required and each.default is None}
    return [trials[0] | unset, *trials[not unset :]] if trials else [{}]
