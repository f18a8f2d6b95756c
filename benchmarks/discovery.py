"""Discovery on public repositories, against their true dependencies; and what it costs.

HOPLINE_CHECKOUTS names a folder with a checkout for each line of discovery/repositories.tsv in HOPLINE_CORPUS.
HOPLINE_BASELINE may name the `src` folder of an earlier release, to compare the time of a load with.
"""

import csv
import os
import sys
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import hopline
from benchmarks.harness import run_process, timed_in_turn
from hopline.core.batches import FROM, TO, EdgeBatch
from hopline.graph.internals import runtime_of
from hopline.sources.options import ReadOptions
from hopline.sources.read_files import read
from hopline.sources.vocabulary import DEPENDS_ON, OBSERVED_BY, PLUMBING

# Its list has only Flux's dependsOn, so an edge that it lacks may be true.
_RECALL_ONLY = {"homeops"}


@dataclass
class Score:
    right: int = 0
    found: int = 0
    true: int = 0
    right_of_found: int = 0

    def add(self, found, true, has_precision=True):
        self.right += len(found & true)
        self.true += len(true)
        self.found += len(found) * has_precision
        self.right_of_found += len(found & true) * has_precision
        return self

    @property
    def precision(self):
        return self.right_of_found / self.found if self.found else 0

    @property
    def recall(self):
        return self.right / self.true if self.true else 0

    @property
    def f1(self):
        return 2 * self.precision * self.recall / (self.precision + self.recall or 1)

    def __str__(self):
        precision = f"precision {self.precision:.2f}, " if self.found else ""
        return f"{precision}recall {self.recall:.2f} ({self.right} of {self.true})"


def _ids(graph, names):
    """Each name as a user's question would resolve it. One that is unknown or ambiguous loses all of its pairs."""
    results = {name: graph.call("describe", entity=name) for name in names}
    return {
        name: result.values["entity"]["id"] for name, result in results.items() if "entity" in result.values
    }


def _reached(graph, types):
    """The services that each one reaches in one hop, with plumbing crossed."""
    onward = defaultdict(set)
    for source in runtime_of(graph).owned_tenant("read").facts.dump().sources:
        for batch in (one for one in source.batches if isinstance(one, EdgeBatch) and one.type in types):
            for one, other in zip(batch.table[FROM].to_pylist(), batch.table[TO].to_pylist(), strict=True):
                onward[f"{batch.source_label}:{one}"].add(f"{batch.target_label}:{other}")
    for start in list(onward):
        seen, waiting = set(), [start]
        while waiting:
            new = onward[waiting.pop()] - seen
            seen |= new
            waiting += (end for end in new if end.partition(":")[0] in PLUMBING)
        yield from ((start, end) for end in seen)


def pairs_in(checkout, truth):
    """The pairs that are found between the listed services, the true ones, and whether they have no direction."""
    heading, *rows = csv.reader(truth.read_text().splitlines())
    is_undirected = heading == ["one", "other"]
    pair = (lambda *ends: tuple(sorted(ends))) if is_undirected else (lambda *ends: ends)
    with hopline.connect([checkout], config={"sources": {"git": {"history": False}}}) as graph:
        names = {id_: name for name, id_ in _ids(graph, {name for row in rows for name in row}).items()}
        reached = _reached(graph, {DEPENDS_ON, OBSERVED_BY} if is_undirected else {DEPENDS_ON})
        found = {pair(names[a], names[b]) for a, b in reached if a != b and a in names and b in names}
    return found, {pair(*row) for row in rows}, is_undirected


def _accuracy(report, checkouts, truths):
    totals = {True: Score(), False: Score()}
    for truth in sorted(truths.glob("*.csv")):
        if not (checkouts / truth.stem).is_dir():
            report.line(truth.stem, "no checkout")
            continue
        found, true, is_undirected = pairs_in(checkouts / truth.stem, truth)
        has_precision = truth.stem not in _RECALL_ONLY
        totals[is_undirected].add(found, true, has_precision)
        report.line(truth.stem, Score().add(found, true, has_precision))
        for title, pairs in (
            ("missed", true - found),
            ("not listed", (found - true) if has_precision else ()),
        ):
            if pairs:
                print(f"      {title}: {', '.join(map('>'.join, sorted(pairs)))}")
    spring, rest = totals[True], totals[False]
    report.line("microSecEnD", f"{spring}, F1 {spring.f1:.2f}", spring.f1 >= 0.92, "F1 >= 0.92")
    report.line("the rest", rest, min(rest.precision, rest.recall) >= 0.9, "both >= 0.90")


def _processor_time():
    """That of this process and its children. Unlike the wall clock, it doesn't count a busy machine's waits."""
    return sum(os.times()[:4])


def _load_time(report, checkout, baseline):
    def load(*environment):
        with TemporaryDirectory() as folder:
            run_process(
                "env", *environment, sys.executable, "-m", "hopline", "load", checkout, "-g", f"{folder}/g"
            )

    times = timed_in_turn(load, partial(load, f"PYTHONPATH={baseline}"), rounds=3, clock=_processor_time)
    report.within("Loading train-ticket, against the baseline", *times, 2)


def _write_repository(folder, services):
    for number in range(services):
        home, needed = folder / f"svc{number}", f"svc{number // 3}"
        (home / "src").mkdir(parents=True)
        (home / "package.json").write_text(f'{{"name": "svc{number}", "scripts": {{"start": "node ."}}}}')
        (home / "deploy.yaml").write_text(
            f"{{apiVersion: v1, kind: Pod, metadata: {{name: svc{number}}}, spec: {{containers: [{{image: a}}]}}}}"
        )
        for file in range(8):
            (home / "src" / f"f{file}.js").write_text(
                f'fetch("http://{needed}/x");\n' + "let a = 'b'; // c\n" * 100
            )


def _scaling(report):
    with TemporaryDirectory() as large, TemporaryDirectory() as small:
        reads = []
        for folder, services in ((Path(large), 500), (Path(small), 50)):
            _write_repository(folder, services)
            reads.append(partial(read, [folder], ReadOptions(), base=folder))
        report.within("5,000 files against 500", *timed_in_turn(*reads, rounds=3, clock=_processor_time), 12)


def run(report, estate):
    checkouts, corpus, baseline = (
        os.environ.get(f"HOPLINE_{name}") for name in ("CHECKOUTS", "CORPUS", "BASELINE")
    )
    if checkouts and corpus:
        _accuracy(report, Path(checkouts), Path(corpus) / "data" / "discovery")
    else:
        report.line("Accuracy", "not measured. Set HOPLINE_CHECKOUTS and HOPLINE_CORPUS")
    if checkouts and baseline:
        _load_time(report, Path(checkouts) / "trainticket", baseline)
    _scaling(report)
