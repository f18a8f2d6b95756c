"""Runs the suites. Each is a module with `run(report, estate)`, where `estate(size)` gives the benchmark graph."""

import argparse
import compileall
import os
import platform
from functools import cache
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import hopline
from benchmarks.estate import Estate
from benchmarks.harness import Report

USUAL = (
    "loading",
    "readers",
    "discovery",
    "walks",
    "searches",
    "plans",
    "startup",
    "risk",
    "writes",
    "records",
    "servers",
    "serving",
    "concurrency",
    "call_memory",
    "debian",
)
ON_REQUEST = ("huge", "neo4j_server")


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument(
        "suites",
        nargs="*",
        help=f"any of {', '.join(USUAL + ON_REQUEST)}; by default the last two are left out",
    )
    suites = parser.parse_args().suites or USUAL
    if unknown := set(suites) - {*USUAL, *ON_REQUEST}:
        parser.error(f"no suite is called {unknown.pop()}")

    # An installed package has its bytecode, so cold starts are timed with it.
    compileall.compile_dir(Path(hopline.__file__).parent, quiet=1)
    print(f"{platform.platform()}, Python {platform.python_version()}, {os.cpu_count()} cores")
    report = Report()
    with TemporaryDirectory(prefix="hopline-bench-") as folder:
        os.environ["XDG_STATE_HOME"] = folder
        estate = cache(lambda size: Estate(size, Path(folder) / str(size)))
        for suite in suites:
            module = import_module(f"benchmarks.{suite}")
            print(f"\n{suite}: {module.__doc__}", flush=True)
            module.run(report, estate)
    print(f"\nMissed: {'; '.join(report.missed)}" if report.missed else "\nEvery target was met.")


main()
