"""Betweenness from rounds of FalkorDB's procedure, which follows the routes from a random sample of starts.

One large sample would take about 18 bytes on the server for each node and start, and couldn't be stopped in time.
"""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from heapq import nlargest
from itertools import count

_CELLS_IN_A_ROUND = 4_000_000
"""Nodes times starts."""
_FEWEST_STARTS = 1_000
"""With fewer, two halves of the sample may agree by chance."""
_MOST_STARTS_A_NODE = 20
_SHARE_OF_THE_TIME = 0.7
_COMPARED = 10


def sampled_betweenness(
    best_of_round: Callable[[int, int], Mapping[int, float]], size: int, most: int, seconds: float
) -> tuple[dict[int, float], str]:
    """The best nodes with their scores, on the scale of the exact ones, and a sentence on how far to trust them.

    `best_of_round` takes a number of starts and a seed. Rounds go on until the two halves of the sample agree on
    which nodes lead, or the time is nearly spent.
    """
    starts_a_round, began = max(1, min(size, _CELLS_IN_A_ROUND // size)), time.monotonic()
    halves: list[dict[int, float]] = [defaultdict(float), defaultdict(float)]
    for rounds in count(1):
        for node, score in best_of_round(starts_a_round, rounds).items():
            halves[rounds % 2][node] += score
        first, second = (set(_leaders(half, _COMPARED)) for half in halves)
        starts, compared = rounds * starts_a_round, len(max(first, second, key=len))
        is_enough = starts >= _MOST_STARTS_A_NODE * size or (first == second and starts >= _FEWEST_STARTS)
        time_with_another_round = (time.monotonic() - began) * (rounds + 1) / rounds
        if is_enough or time_with_another_round > _SHARE_OF_THE_TIME * seconds:
            break
    totals = {node: halves[0].get(node, 0) + halves[1].get(node, 0) for node in halves[1] | halves[0]}
    scale = size / starts / max(1, (size - 1) * (size - 2))
    scores = {node: totals[node] * scale for node in nlargest(most, totals, key=totals.__getitem__)}
    how = f"Estimated from the routes that start at {starts:,} entities drawn at random."
    if first != second:
        how += (
            f" Two halves of that sample agree on only {len(first & second)} of the top {compared}."
            " Raise limits.seconds for a closer answer."
        )
    return scores, how


def _leaders(scores: Mapping[int, float], most: int) -> list[int]:
    return [node for node in nlargest(most, scores, key=scores.__getitem__) if scores[node] > 0]
