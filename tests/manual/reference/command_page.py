"""The commands and their options, from their help."""

import inspect
import re

import typer
import typer.main

from hopline.interfaces.cli import build_app
from hopline.interfaces.cli.invocation import EXIT_STATUSES, Invocation
from tests.manual.reference.markdown import UNDESCRIBED, code, link_to_heading, table

_SHARED = set(inspect.signature(Invocation).parameters)


def command_page():
    commands = dict(_commands(typer.main.get_command(build_app()), "hopline"))
    of_the_past = [code(name) for name, command in commands.items() if "as_of" in _names(command)]
    return [
        "# Commands",
        table(
            ["Command", "Does"],
            ([link_to_heading(name), command.help.splitlines()[0]] for name, command in commands.items()),
        ),
        "## Options of every command",
        "These follow the command's name. An option wins over the variables `HOPLINE_GRAPH` and `HOPLINE_MODEL`,\n"
        "which win over the [configuration](configuration.md).",
        _options(commands["hopline ask"], shared=True),
        f"Only these take `--as-of`: {', '.join(of_the_past)}.",
        "## Exit status",
        table(["Status", "Means"], ([str(status), meaning] for status, meaning in EXIT_STATUSES.items())),
        *(block for name, command in commands.items() for block in _section(name, command)),
    ]


def _commands(group, prefix):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from _commands(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", command


def _section(name, command):
    return [f"## {name}", _with_code(command.help), _options(command, shared=False)]


def _names(command):
    return {parameter.name for parameter in command.params}


def _options(command, *, shared):
    context = typer.Context(command)
    records = (each.get_help_record(context) for each in command.params if (each.name in _SHARED) == shared)
    return table(
        ["Argument or option", "Meaning"],
        (
            [code(re.sub(r" <(str|path|list\[str\])>$", "", usage)), _with_code(meaning) or UNDESCRIBED]
            for usage, meaning in filter(None, records)
        ),
    )


def _with_code(help_text):
    """Help is plain text, which quotes a command or gives it after "Try:"."""
    quoted = re.sub(r"'((?:hopline|call|ask) [^']*)'", r"`\1`", help_text)
    return re.sub(r"Try: (hopline .*)", r"Try `\1`.", quoted)
