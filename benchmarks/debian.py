"""A real graph: Debian's package index, from `apt-cache dumpavail`."""

import csv
import re
import shutil
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import networkx as nx

import hopline
from benchmarks.harness import agree, duration, timed


def run(report, estate):
    index = shutil.which("apt-cache") and subprocess.check_output(["apt-cache", "dumpavail"], text=True)
    if not index:
        report.line("skipped", "apt-cache is missing or has no package lists")
        return
    packages = _dependencies(index)
    with TemporaryDirectory() as folder, hopline.connect(Path(folder) / "store") as graph:
        nodes, edges = Path(folder) / "nodes.csv", Path(folder) / "edges.csv"
        _write(nodes, [("name", "label"), *((package, "Package") for package in packages)])
        _write(edges, [("source", "target"), *packages.edges])
        started = time.perf_counter()
        graph.load(nodes, edges)
        report.line(
            f"load {len(packages):,} packages and {packages.size():,} edges",
            duration(time.perf_counter() - started),
        )
        dependants = packages.reverse()
        ours, result = timed(lambda: graph.call("impact", entity="libc6"))
        theirs, reached = timed(lambda: nx.single_source_shortest_path_length(dependants, "libc6", 4))
    agree("libc6", result.total, len(reached) - 1)
    figure = f"{duration(ours)}; NetworkX takes {duration(theirs)} for the distances alone"
    report.line(f"impact of libc6 ({result.total:,} dependants)", figure)


def _dependencies(index):
    """Each package points to every package that its Depends or Pre-Depends names, alternatives included."""
    graph = nx.DiGraph()
    for stanza in index.strip().split("\n\n"):
        fields = dict(re.findall(r"^(Package|Depends|Pre-Depends): (.*)", stanza, re.MULTILINE))
        graph.add_node(package := fields.pop("Package"))
        graph.add_edges_from(
            (package, needed) for needed in re.findall(r"(?:^|[,|])\s*([^\s:,|]+)", ",".join(fields.values()))
        )
    return graph


def _write(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
