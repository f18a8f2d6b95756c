"""`call`, `schema` and `tools`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from hopline.core.errors import HoplineError, did_you_mean
from hopline.graph.internals import runtime_of
from hopline.interfaces.cli.invocation import Invocation, exit_for, print_json
from hopline.interfaces.json_arguments import decoded

if TYPE_CHECKING:
    from hopline.core.results import Result
    from hopline.tools.definition import Tool
    from hopline.tools.toolbox import Toolbox


def call(
    invocation: Invocation,
    tool: Annotated[str, typer.Argument(metavar="TOOL", help="One of those that 'hopline tools' lists.")],
    arguments: Annotated[
        list[str] | None, typer.Argument(metavar="NAME=VALUE", help="Lists and objects as JSON.")
    ] = None,
    model: Annotated[
        str | None,
        typer.Option("--model", metavar="MODEL", help="Add a written summary to describe or clusters."),
    ] = None,
) -> None:
    """Run one tool.

    'hopline tools TOOL' explains its arguments. Try: hopline call impact entity=kafka depth=2 -g demo:ops
    """
    with invocation.connect() as graph:
        toolbox = runtime_of(graph).toolbox()
        parsed = _parsed(arguments or [], toolbox.catalogue.get(tool))
        if model is None:
            result = toolbox.call(tool, parsed)
        else:
            from hopline.graph.conversation import summary

            result = summary(runtime_of(graph), tool, parsed, model, None)
    _report(invocation, toolbox, result)


def schema(
    invocation: Invocation,
    label: Annotated[str | None, typer.Argument(metavar="LABEL", help="Show only this label.")] = None,
) -> None:
    """Show the graph's labels and relations."""
    with invocation.connect() as graph:
        toolbox = runtime_of(graph).toolbox()
        _report(invocation, toolbox, toolbox.call("schema", {"label": label} if label else {}))


def tools(
    invocation: Invocation,
    name: Annotated[
        str | None, typer.Argument(metavar="TOOL", help="Explain this tool and its arguments.")
    ] = None,
) -> None:
    """List the tools that can be called on this graph."""
    with invocation.connect() as graph:
        toolbox = runtime_of(graph).toolbox()
        offered = {tool.name for tool in toolbox.offered()}
        usable = {tool.name: tool for tool in (toolbox.permitted() if name else toolbox.available())}
    if name and name not in usable:
        raise HoplineError(f"You have no tool '{name}'. {did_you_mean(name, usable)}")
    chosen = [usable[each] for each in ([name] if name else sorted(usable))]
    if invocation.as_json:
        print_json([_entry(tool, offered=tool.name in offered) for tool in chosen])
        return
    from hopline.interfaces.cli.manual import explain_tool, list_tools

    if name:
        explain_tool(usable[name])
    else:
        list_tools(chosen)


def _entry(tool: "Tool[Any]", *, offered: bool) -> dict[str, Any]:
    schema = tool.arguments.model_json_schema()
    return {"name": tool.name, "description": tool.description, "offered": offered, "arguments": schema}


def _report(invocation: Invocation, toolbox: "Toolbox", result: "Result") -> None:
    if invocation.as_json:
        print_json(result)
    else:
        from hopline.interfaces.cli.display import show_result

        show_result(result, toolbox.sentence(result))
    exit_for(result.outcome)


def _parsed(pairs: list[str], tool: "Tool[Any] | None") -> dict[str, Any]:
    arguments: dict[str, str] = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals or not name:
            takes = f" 'hopline tools {tool.name}' lists the names." if tool else ""
            raise HoplineError(f"'{pair}' is not NAME=VALUE.{takes}")
        if name in arguments:
            raise HoplineError(f"{name} is given twice. Write several values as a JSON list.")
        arguments[name] = value
    return decoded(tool, arguments)
