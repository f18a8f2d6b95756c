"""The built-in tools and those of the bundled packs, from the schemas that a model is given."""

import re

import hopline
from hopline.graph.internals import runtime_of
from hopline.interfaces.cli.manual import described_arguments
from hopline.packs import load_pack
from hopline.packs.functions import bundled_names
from hopline.tools.definition import Paged
from hopline.tools.schemas import portable_schema
from tests.manual.reference.markdown import code, link_to_heading, table

_ARGUMENT_HEADINGS = ["Argument", "Takes", "Meaning"]


def _rows(arguments):
    """A row for each argument. One that takes objects also names their keys."""
    described = list(described_arguments(portable_schema(arguments)))
    rows = []
    for name, takes, meaning in described:
        if "." not in name:
            inner = (re.fullmatch(rf"{name}(?:\[\])?\.(\w+)", other) for other, _, _ in described)
            keys = ", ".join(code(found[1]) for found in inner if found)
            rows.append([code(name), takes.strip("()"), f"{meaning} Keys: {keys}." if keys else meaning])
    return rows


_PAGING = _rows(Paged)


def tool_page():
    packs = {f"The {name} pack": load_pack(name).tools for name in bundled_names()}
    in_packs = {tool.name for tools in packs.values() for tool in tools}
    with hopline.connect("demo:ops", config={}) as graph:
        built_in = [
            tool
            for name, tool in sorted(runtime_of(graph).toolbox().catalogue.items())
            if name not in in_packs
        ]
    groups = {"Built-in tools": built_in, **packs}
    return [
        "# Tools",
        "Run a tool with `hopline call TOOL NAME=VALUE`, with `graph.call(tool, name=value)`, or over MCP or HTTP.\n"
        "Each gives a [result](python.md#result). `hopline tools` lists those that work on your graph, and\n"
        "`hopline tools TOOL` explains one in full. A principal has a tool that writes only if their `tools` names it.",
        table(
            ["Group", "Tools"],
            (
                [title, ", ".join(link_to_heading(tool.name) for tool in tools)]
                for title, tools in groups.items()
            ),
        ),
        "A tool that is marked as paged also takes these:",
        table(_ARGUMENT_HEADINGS, _PAGING),
        *(block for title, tools in groups.items() for block in _group(title, tools)),
    ]


def _group(title, tools):
    yield f"## {title}"
    for tool in tools:
        rows = _rows(tool.arguments)
        is_paged = _PAGING[0] in rows
        marks = {"Paged.": is_paged, "It writes.": tool.writes}
        yield f"### {tool.name}"
        yield " ".join([tool.description, *(mark for mark, applies in marks.items() if applies)])
        paging = [name for name, _, _ in _PAGING] if is_paged else []
        yield table(_ARGUMENT_HEADINGS, (row for row in rows if row[0] not in paging))
