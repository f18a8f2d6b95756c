"""`rank`: the most central entities."""

from __future__ import annotations

from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from hopline.core.arrays import Numbers
from hopline.core.errors import Refusal
from hopline.core.phrases import joined, listed
from hopline.core.results import Result
from hopline.engines.reader import Move
from hopline.tools.bounds import report_bounds
from hopline.tools.definition import Paged, Relations, Tool, examples
from hopline.tools.whole_graph import by_server, chosen_relations, described, nothing, plain
from hopline.traversal.algorithms import centrality
from hopline.traversal.algorithms.network import TooLarge, bounds, read_network
from hopline.traversal.paths import rows_for
from hopline.traversal.relations import Direction, move_along
from hopline.traversal.view import View

_METHODS = {
    "pagerank": (centrality.pagerank, "PageRank"),
    "betweenness": (centrality.betweenness, "betweenness"),
    "harmonic": (centrality.harmonic, "harmonic centrality"),
    "degree": (centrality.degree, "number of connections"),
}
_MOST_SAID = 5


class RankArguments(Paged):
    method: Literal["pagerank", "betweenness", "harmonic", "degree"] = Field(
        "pagerank",
        description="pagerank: what important things point to. betweenness: bottlenecks that routes pass through. "
        "harmonic: what is nearest to everything. degree: what has most edges.",
    )
    """`pagerank` is the share of time that a random walk spends there, with damping 0.85. `betweenness` is the share of
    shortest routes between others that pass through it. `harmonic` is the sum of 1 / hops from every other entity.
    `degree` is the number of its edges, or their total `weight`."""
    label: str | None = Field(None, description="List only entities with this label. Others still count.")
    relations: Relations = None
    direction: Direction | None = Field(
        None, description="out follows the arrows, in goes against them. Default: out, and both for degree."
    )
    weight: str | None = Field(
        None, description="An edge property to count edges by, for pagerank and degree."
    )


class _Ranking(NamedTuple):
    nodes: Numbers
    """In id order."""
    scores: centrality.Scores
    total: int
    has_edges: bool = True


class _NotToKeep(Exception):
    """Carries a ranking past the cache."""

    def __init__(self, ranking: _Ranking) -> None:
        self.ranking = ranking


def rank(view: View, arguments: RankArguments) -> Result:
    method, weight = arguments.method, arguments.weight
    if weight and method in ("betweenness", "harmonic"):
        raise Refusal(f"{method} counts hops, so it takes no weight. pagerank and degree do.")
    label = arguments.label and view.label(arguments.label)
    view = view.without_packages(label, arguments.relations)
    relations = chosen_relations(view, arguments.relations, weight)
    move = move_along(relations, arguments.direction or ("both" if method == "degree" else "out"))
    try:
        ranking = _with_label(view, _ranking(view, method, move, weight), label)
    except TooLarge:
        if not (servers := _servers_ranking(view, arguments, move, label)):
            raise
        ranking = servers

    result = described(relations, weight, ranking.scores.approximation)
    result.values = {"method": method, **({"label": label} if label else {}), **result.values}
    if not ranking.has_edges or not ranking.total:
        return nothing(result, f"no {label or 'entity'} that is connected")
    places, scores = centrality.best_first(ranking.scores.values, arguments.offset, arguments.limit)
    rows = rows_for(view.reader, ranking.nodes[places].tolist())
    result.rows = [row | {"score": plain(score)} for row, score in zip(rows, scores.tolist(), strict=True)]
    result.total = ranking.total
    if ranking.scores.hurried:
        result.cut("timeout", "Time ran out before the sample was complete, so another run may differ.")
    return report_bounds(result, view, arguments, narrow="label")


def _ranking(view: View, method: str, move: Move, weight: str | None) -> _Ranking:
    def compute() -> _Ranking:
        network = read_network(view, move, weight)
        if not len(network.edge):
            return _Ranking(network.nodes, centrality.Scores(np.zeros(network.size)), network.size, False)
        ranking = _Ranking(network.nodes, _METHODS[method][0](network, view.deadline), network.size)
        if ranking.scores.hurried:
            raise _NotToKeep(ranking)
        return ranking

    try:
        return view.reader.cache.get(("rank", method, move, weight, *bounds(view)), compute)
    except _NotToKeep as hurried:
        return hurried.ranking


def _with_label(view: View, ranking: _Ranking, label: str | None) -> _Ranking:
    if not label:
        return ranking
    fits = np.isin(ranking.nodes, view.reader.with_label(ranking.nodes, label))
    scores = ranking.scores._replace(values=ranking.scores.values[fits])
    return _Ranking(ranking.nodes[fits], scores, int(fits.sum()), ranking.has_edges)


def _servers_ranking(view: View, arguments: RankArguments, move: Move, label: str | None) -> _Ranking | None:
    method, own = arguments.method, view.reader.procedures()
    if not own or arguments.weight or move.incoming or not (method == "pagerank" or method == "betweenness"):
        return None
    if not (found := own.scores(method, move.outgoing, label, arguments.offset + arguments.limit)):
        return None
    order = view.reader.ranks(found.nodes, "id").argsort()
    how = joined(by_server(view, own), found.approximation)
    scores = centrality.Scores(np.array(found.scores, float)[order], how)
    return _Ranking(found.nodes[order], scores, found.total)


def _sentence(result: Result) -> str:
    if not result.rows:
        return "No rows."
    method, weight = result.values["method"], result.values.get("weighted_by")
    measure = f"total {weight}" if method == "degree" and weight else _METHODS[method][1]
    top = [f"{row['name']} ({_score_in_words(row['score'])})" for row in result.rows[:_MOST_SAID]]
    return f"By {measure}, in order: {listed(top)}."


def _score_in_words(score: float) -> str:
    return f"{score:,.0f}" if score >= 1000 else f"{score:.3g}"


TOOLS = (
    Tool(
        "rank",
        "The most central entities in the whole graph, best first, each with a score.",
        RankArguments,
        rank,
        examples=(
            *examples(
                "What are the most important {label}?",
                "Which {label} are the most central?",
                "What is most important in the graph?",
                "Which entities are the most influential?",
                "Rank the {label} by PageRank",
                "What has the highest PageRank?",
                method="pagerank",
            ),
            *examples(
                "Which {label} are bottlenecks?",
                "Where are the choke points?",
                "What do most routes pass through?",
                "Rank by betweenness",
                method="betweenness",
            ),
            *examples(
                "Which {label} is closest to everything else?",
                "What is the easiest to reach from everywhere?",
                "Rank by harmonic centrality",
                method="harmonic",
            ),
            *examples(
                "Which {label} have the most connections?",
                "What is the most connected?",
                "What are the biggest hubs?",
                "Which are the busiest {label}?",
                "Rank by degree",
                method="degree",
            ),
        ),
        sentence=_sentence,
    ),
)
