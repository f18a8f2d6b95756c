"""Whole processes, from start to exit."""

import sys
from functools import partial

from benchmarks.estate import HOPLINE, name
from benchmarks.harness import run_process, timed_in_turn

_COMMAND_LINE = "import typer, rich.console"
_STACK = f"{_COMMAND_LINE}, ladybug, numpy, pyarrow.compute; from pydantic import BaseModel"


def run(report, estate):
    large = estate(1_000_000)
    commands = (
        (sys.executable, "-c", _COMMAND_LINE),
        (HOPLINE, "--help"),
        (sys.executable, "-c", _STACK),
        (HOPLINE, "call", "impact", "entity=kafka", "-g", "demo:ops"),
        (HOPLINE, "call", "impact", f"entity={name(0)}", "-g", large.store),
    )
    command_line, helping, stack, demo, hub = timed_in_turn(
        *(partial(run_process, *each) for each in commands)
    )
    report.within("--help, against importing typer and rich", helping, command_line, 1.5)
    report.within("call on the demo, against importing the libraries", demo, stack, 1.5)
    report.within("call on the hub of 1,000,000 nodes, against the demo", hub, demo, 2)
