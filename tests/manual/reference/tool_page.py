"""The built-in tools and those of the bundled packs, from their arguments' schemas and docstrings."""

import hopline
from hopline.graph.internals import runtime_of
from hopline.interfaces.cli.manual import described_arguments
from hopline.packs import load_pack
from hopline.packs.functions import bundled_names
from hopline.tools.definition import Paged
from hopline.tools.schemas import portable_schema
from tests.compatibility.public_objects import models_in
from tests.manual.reference.docstrings import Docstring, field_docstring
from tests.manual.reference.markdown import UNDESCRIBED, anchor, code, link_to_heading, table

_ARGUMENT_HEADINGS = ["Argument", "Takes", "Meaning"]
# What the page calls each kind of object that an argument takes.
_OBJECT_TITLES = {
    "DirectedRelation": "Relation",
    "Scan": "Label and filter",
    "PlanStep": "Step",
    "Clause": "Test",
    "Aggregate": "Aggregate",
    "Combined": "Branch",
    "CitedEdge": "Cited edge",
    "NewEntity": "New entity",
}


def _rows(arguments):
    """A row for each argument. A docstring under it says more than a model is sent, and so comes first."""
    return [
        [
            code(name),
            _with_link(takes.strip("()"), arguments.model_fields[name]),
            field_docstring(arguments, name, otherwise=meaning or UNDESCRIBED),
        ]
        for name, takes, meaning in described_arguments(portable_schema(arguments))
        if "." not in name
    ]


def _with_link(takes, field):
    for kind in models_in(field.annotation):
        title = _OBJECT_TITLES[kind.__name__]
        takes = takes.replace("object", f"[{title.lower()}](#{anchor(title)})")
    return takes


def _objects_in(arguments):
    for field in arguments.model_fields.values():
        for kind in models_in(field.annotation):
            if kind.__name__ in _OBJECT_TITLES:
                yield kind
            yield from _objects_in(kind)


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
    objects = dict.fromkeys(kind for tool in built_in for kind in _objects_in(tool.arguments))
    return [
        "# Tools",
        "Run a tool with `hopline call TOOL NAME=VALUE`, with `graph.call(tool, name=value)`, or over MCP or HTTP.\n"
        "Each gives a [result](python.md#result). `hopline tools` lists those that work on your graph, and\n"
        "`hopline tools TOOL` explains one. A principal has a tool that writes only if their `tools` names it.",
        table(
            ["Group", "Tools"],
            (
                [title, ", ".join(link_to_heading(tool.name) for tool in tools)]
                for title, tools in groups.items()
            ),
        ),
        "A *paged* tool gives its rows a page at a time, and also takes these:",
        table(_ARGUMENT_HEADINGS, _PAGING),
        *(block for title, tools in groups.items() for block in _group(title, tools)),
        "## Objects in arguments",
        *(block for kind in objects for block in _object(kind)),
    ]


def _object(kind):
    yield f"### {_OBJECT_TITLES[kind.__name__]}"
    yield Docstring.of(kind).prose
    yield table(["Key", "Takes", "Meaning"], _rows(kind))


def _group(title, tools):
    yield f"## {title}"
    for tool in tools:
        rows = _rows(tool.arguments)
        is_paged = _PAGING[0] in rows
        marks = {"It is paged.": is_paged, "It writes.": tool.writes}
        yield f"### {tool.name}"
        yield " ".join([tool.description, *(mark for mark, applies in marks.items() if applies)])
        paging = [name for name, _, _ in _PAGING] if is_paged else []
        yield table(_ARGUMENT_HEADINGS, (row for row in rows if row[0] not in paging))
