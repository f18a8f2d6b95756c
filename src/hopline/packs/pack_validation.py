"""Finds the mistakes in a pack that its keys alone don't show, each with its line."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from hopline.core.errors import FileError, HoplineError, did_you_mean
from hopline.files.documents import Document
from hopline.packs.functions import function_called
from hopline.packs.pack_file import PackFile, PackPlan, ToolEntry
from hopline.packs.parameters import argument_model, may_name_a_parameter
from hopline.packs.sentence_templates import OF_EVERY_RESULT, slots
from hopline.packs.substitution import filled, references, texts, trial_arguments
from hopline.tools.catalogue import CYPHER, OFFERED_WITHOUT_A_PACK, builtin_tools
from hopline.tools.definition import Paged
from hopline.traversal.plans.language import ENTITY, LOWER_BOUNDS, ROW_KEYS

# What model providers and MCP clients accept.
_TOOL_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,63}")
_LIKE_A_PARAMETER = re.compile(r"\{\s*(\w+)\s*\}|\$(\w+)")


def check_pack(document: Document, pack: PackFile) -> None:
    built_in = {CYPHER, *OFFERED_WITHOUT_A_PACK, *(tool.name for tool in builtin_tools())}
    for name, entry in pack.tools.items():
        at = document.at("tools", name)
        if not _TOOL_NAME.fullmatch(name):
            raise at.error(f"'{name}' can't name a tool. Use up to 64 letters, digits, _ and -.")
        if name in built_in:
            raise at.error(f"There is a built-in tool called {name}. Give this one another name.")
        _check_parameters(at, entry)
        _check_examples(at, name, entry)
        _check_sentences(at, entry, _check_plans(at, entry))
        if entry.function is not None:
            try:
                function_called(entry.function)
            except HoplineError as error:
                raise at.error(str(error), "function") from None
    for position, name in enumerate(pack.offer or ()):
        if name == CYPHER:
            raise document.error(
                "A pack can't offer cypher: --cypher or the configuration does.", "offer", position
            )
        if name not in (known := built_in | pack.tools.keys()):
            raise document.error(
                f"There is no tool '{name}' to offer. {did_you_mean(name, known)}", "offer", position
            )


def _check_parameters(at: Document, entry: ToolEntry) -> None:
    for name, parameter in entry.parameters.items():
        if not may_name_a_parameter(name):
            raise at.error(f"'{name}' can't name a parameter. Rename it.", "parameters", name)
        if parameter.default is not None and (problem := _problem_with({}, name, {name: parameter})):
            raise at.error(f"The default of {name} is wrong: {problem}", "parameters", name, "default")


def _problem_with(arguments: Mapping[str, Any], name: str, parameters: Mapping[str, Any]) -> str | None:
    try:
        argument_model(name, parameters, paged=True).model_validate(arguments)
    except ValidationError as error:
        return (
            error.errors()[0]["msg"].removeprefix("Value error, ").replace("Input", "it", 1).rstrip(".") + "."
        )
    return None


def _check_examples(at: Document, tool: str, entry: ToolEntry) -> None:
    known = [*entry.parameters, *(Paged.model_fields if entry.is_paged else ())]
    for position, example in enumerate(entry.examples):
        given = [*slots(example.question), *example.arguments]
        _all_known(at, given, known, f"is no parameter of {tool}", "examples", position)
        if lacking := [
            name for name, each in entry.parameters.items() if each.is_required and name not in given
        ]:
            raise at.error(
                f"This example gives no {{{lacking[0]}}}, which {tool} needs.", "examples", position
            )
        fixed = {name: entry.parameters[name] for name in example.arguments if name in entry.parameters}
        if example.arguments and (problem := _problem_with(example.arguments, tool, fixed)):
            raise at.error(
                f"An argument of this example is wrong: {problem}", "examples", position, "arguments"
            )


def _check_plans(at: Document, entry: ToolEntry) -> set[str] | None:
    """Gives the names of the values that the plans yield. None where there are no plans to tell by."""
    if not entry.templates:
        return None
    used: set[str] = set()
    taken = {ENTITY, LOWER_BOUNDS}
    for name in entry.templates:
        template = at.at("plans", name) if entry.plans else at.at("plan")
        _check_dollars(template, entry.parameters)
        for parameter, location in references(template.value):
            _all_known(template, [parameter], entry.parameters, "is no parameter", *location)
            used.add(parameter)
        plans = [_tried(template, entry, arguments) for arguments in trial_arguments(entry.parameters)]
        keys = {key for plan in plans if plan for key in _values_of(template, name, plan, entry)}
        if clashing := keys & taken:
            raise template.error(
                f"The tool has a value called '{min(clashing)}' already. Give this one another name."
            )
        taken |= keys
    if unused := [name for name in entry.parameters if name not in used]:
        raise at.error(f"No plan uses ${unused[0]}.", "parameters", unused[0])
    return taken


def _check_dollars(template: Document, parameters: Collection[str]) -> None:
    """A parameter that is written some other way would be taken for plain text, and match nothing."""
    for text, location in texts(template.value):
        if text.startswith("$$") or (text.startswith("$") and text[1:] in parameters):
            continue
        meant = [found[1] or found[2] for found in _LIKE_A_PARAMETER.finditer(text)]
        meant += [text] * (location == ("start",))
        if name := next((name for name in meant if name in parameters), None):
            raise template.error(
                f"A plan takes a parameter as ${name}, with nothing else in the value, not as '{text}'.",
                *location,
            )


def _tried(template: Document, entry: ToolEntry, arguments: Mapping[str, Any]) -> PackPlan | None:
    if (written := filled(template.value, arguments)) is None:
        if entry.plans:
            return None
        raise template.error(
            "The plan starts from a parameter that may be left out. Give it a default_start.", "start"
        )
    try:
        return replace(template, value=written).parse(PackPlan)
    except FileError as error:
        here = [
            name for name, location in references(template.value) if template.line_of(location) == error.line
        ]
        tried = [
            f"${name} = {arguments[name]}"
            for name in here
            if entry.parameters[name].type in ("integer", "choice")
        ]
        raise FileError(
            error.path, error.cause + (f" Tried {', '.join(tried)}." if tried else ""), error.line
        ) from None


def _values_of(template: Document, name: str, plan: PackPlan, entry: ToolEntry) -> list[str]:
    if taken := [key for key in plan.related if key in ROW_KEYS]:
        raise template.error(f"Rows already have '{taken[0]}'. Use another name.", "related", taken[0])
    keys = [key for aggregate in plan.aggregates for key in aggregate.keys]
    if name == entry.row_plan:
        return keys or ["count"] * bool(plan.group_by)
    return keys + [name] * bool(plan.group_by or not plan.aggregates)


def _check_sentences(at: Document, entry: ToolEntry, values: set[str] | None) -> None:
    if values is not None:
        known = {*entry.parameters, *values, *OF_EVERY_RESULT}
        _all_known(at, slots(entry.sentence), known, "is no parameter or value", "sentence")
        _all_known(at, slots(entry.empty), {*entry.parameters, *values}, "is no parameter or value", "empty")


def _all_known(
    at: Document, names: Iterable[str], known: Collection[str], fault: str, *location: str | int
) -> None:
    if unknown := [name for name in names if name not in known]:
        raise at.error(f"'{unknown[0]}' {fault}. {did_you_mean(unknown[0], known, most=30)}", *location)
