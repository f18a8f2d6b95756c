"""`call`, `schema` and `tools`."""

import json
import re
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hopline.core.errors import HoplineError
from hopline.interfaces.cli.invocation import Invocation, command, exit_for, print_json

if TYPE_CHECKING:
    from hopline.core.results import Result
    from hopline.tools.toolbox import Toolbox

# Such as a list with its end cut off, but not "[OPS-7] says so".
_LOOKS_LIKE_JSON = re.compile(r'[\[{](\s*["\[{].*|.*[\]}])', re.DOTALL)


def register(app: typer.Typer) -> None:
    for function in (call, schema, tools):
        app.command()(command(function))


def call(
    invocation: Invocation,
    tool: Annotated[str, typer.Argument(metavar="TOOL", help="One of those that 'hopline tools' lists.")],
    arguments: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME=VALUE]...", help="Lists and objects as JSON.")
    ] = None,
    model: Annotated[
        str | None,
        typer.Option("--model", metavar="MODEL", help="Add a written summary to describe or clusters."),
    ] = None,
) -> None:
    """Run one tool."""
    with invocation.connect() as graph:
        toolbox = graph.toolbox()
        parsed = _parsed(arguments or [], _text_arguments(toolbox, tool))
        if model is None:
            result = toolbox.call(tool, parsed)
        else:
            from hopline.graph.asking import summary

            result = summary(graph, tool, parsed, model, None)
    _report(invocation, toolbox, result)


def schema(
    invocation: Invocation, label: Annotated[str | None, typer.Argument(help="Show only this label.")] = None
) -> None:
    """Show the graph's labels and relations."""
    with invocation.connect() as graph:
        toolbox = graph.toolbox()
        _report(invocation, toolbox, toolbox.call("schema", {"label": label} if label else {}))


def tools(invocation: Invocation) -> None:
    """List the tools that can be called on this graph."""
    with invocation.connect() as graph:
        toolbox = graph.toolbox()
        offered = {tool.name for tool in toolbox.offered()}
        listing: list[dict[str, Any]] = [
            {
                "name": tool.name,
                "description": tool.description,
                "offered": tool.name in offered,
                "arguments": tool.arguments.model_json_schema(),
            }
            for tool in sorted(toolbox.available(), key=lambda tool: tool.name)
        ]
    if invocation.as_json:
        print_json(listing)
        return
    from rich.padding import Padding
    from rich.text import Text

    from hopline.interfaces.cli.display import console

    screen = console()
    for tool in listing:
        required = tool["arguments"].get("required", [])
        optional = [f"[{name}]" for name in tool["arguments"].get("properties", {}) if name not in required]
        screen.print(Text.assemble((tool["name"], "bold cyan"), " ", " ".join([*required, *optional])))
        screen.print(Padding(Text(tool["description"], "dim"), (0, 0, 0, 4), expand=False))


def _report(invocation: Invocation, toolbox: "Toolbox", result: "Result") -> None:
    if invocation.as_json:
        print_json(result)
    else:
        from hopline.interfaces.cli.display import show_result

        show_result(result, toolbox.sentence(result))
    exit_for(result.outcome)


def _text_arguments(toolbox: "Toolbox", name: str) -> set[str]:
    fields = toolbox.catalogue[name].arguments.model_fields if name in toolbox.catalogue else {}
    return {name for name, field in fields.items() if field.annotation in (str, str | None)}


def _parsed(pairs: list[str], text_arguments: set[str]) -> dict[str, Any]:
    """Values stay text, so that `007` names what it says. The tool turns them into numbers where it wants one."""
    arguments: dict[str, Any] = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals or not name:
            raise HoplineError(f"'{pair}' is not NAME=VALUE.")
        if name in arguments:
            raise HoplineError(f"{name} is given twice. Write several values as a JSON list.")
        is_json = name not in text_arguments and _LOOKS_LIKE_JSON.fullmatch(value.strip())
        try:
            arguments[name] = json.loads(value) if is_json else value
        except (ValueError, RecursionError) as error:
            raise HoplineError(f"The value of {name} is not valid JSON: {error}.") from None
    return arguments
