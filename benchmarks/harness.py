"""Timing, and the table of figures against their targets."""

import statistics
import subprocess
import sys
import time
from dataclasses import dataclass, field


def timed(work, *, budget=1.0, most=300):
    """The median seconds of warm runs, and the last result. Work that takes over the budget runs once."""
    started = time.perf_counter()
    result = work()
    if (first := time.perf_counter() - started) > 2 * budget:
        return first, result
    samples = []
    while len(samples) < 3 or (len(samples) < most and sum(samples) < budget):
        started = time.perf_counter()
        result = work()
        samples.append(time.perf_counter() - started)
    return statistics.median(samples), result


def timed_in_turn(*works, rounds=9, clock=time.perf_counter):
    """The median seconds of each, run alternately so that a noisy machine slows them alike."""
    samples = [[] for _ in works]
    for _ in range(rounds + 1):
        for work, taken in zip(works, samples, strict=True):
            started = clock()
            work()
            taken.append(clock() - started)
    return [statistics.median(taken[1:]) for taken in samples]


# A child's peak memory starts at its parent's, so a small process stands between.
_MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def run_process(*command):
    """Seconds, and peak resident bytes."""
    seconds, kilobytes = subprocess.check_output([sys.executable, "-c", _MEASURE, *map(str, command)]).split()
    return float(seconds), int(kilobytes) * 1024


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


@dataclass
class Report:
    missed: list[str] = field(default_factory=list)

    def faster(self, what, ours, theirs, target):
        """`ours` should be at least `target` times faster than `theirs`."""
        ratio = theirs / ours
        self.line(
            what,
            f"{duration(ours)} against {duration(theirs)}: {ratio:.3g}x faster",
            ratio >= target,
            f">= {target}x",
        )

    def within(self, what, ours, baseline, target):
        """`ours` should take at most `target` times the baseline."""
        ratio = ours / baseline
        self.line(
            what,
            f"{duration(ours)} against {duration(baseline)}: {ratio:.3g}x",
            ratio <= target,
            f"<= {target}x",
        )

    def line(self, what, figure, met=True, target=""):
        verdict = f"  [{target} {'met' if met else 'MISSED'}]" if target else ""
        print(f"  {what}: {figure}{verdict}", flush=True)
        if not met:
            self.missed.append(what)


def agree(what, *totals):
    """A faster answer counts only if it is the same answer."""
    if len(set(totals)) != 1:
        raise AssertionError(f"{what}: the results differ: {totals}")
