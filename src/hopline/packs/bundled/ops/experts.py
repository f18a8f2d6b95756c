"""`who_knows`: the people who have worked on an entity."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from hopline.core.arrays import numbers
from hopline.core.columns import values_of
from hopline.core.phrases import listed
from hopline.core.results import Result
from hopline.core.values import is_number, shown
from hopline.engines.reader import Move
from hopline.packs.bundled.ops.estate import GAP, names_by_origin
from hopline.sources.vocabulary import MEMBER_OF, WORKED_ON
from hopline.tools.bounds import report_bounds
from hopline.tools.sentences import total_of
from hopline.traversal.paths import Hop, hops_in, rows_for
from hopline.traversal.view import View

_BOT_WORDS = frozenset({"bot", "robot", "dependabot", "renovate", "renovatebot", "greenkeeper", "fluxcdbot"})
_BOT_NAMES = frozenset({"github actions", "semantic release", "jenkins", "gitlab ci"})


def is_bot(name: str) -> bool:
    """By the words of its name, so `snyk-bot` and `mergify[bot]` are bots, and `Abbot` is not."""
    words = re.findall(r"[^\W_]+", name.casefold())
    return not _BOT_WORDS.isdisjoint(words) or " ".join(words) in _BOT_NAMES


def who_knows(view: View, arguments: Any) -> Result:
    """People by their commits to the entity. Bots come last, however many they made."""
    reader, start = view.reader, view.resolve(arguments.entity)
    links = reader.expand(numbers([start.node]), Move(incoming=frozenset({WORKED_ON})))
    names = [ref.name for ref in reader.identify(links.reached)]
    marks = values_of(reader.node_column(links.reached, "bot"))
    bots = [is_bot(name) if mark is None else mark is True for name, mark in zip(names, marks, strict=True)]
    commits = values_of(reader.edge_column(links.edge, "commits"))
    most_first = [-float(count) if is_number(count) else np.inf for count in commits]

    hops = list(hops_in(links))
    best: dict[int, tuple[Hop, Any, bool]] = {}
    for at in np.lexsort(
        (reader.ranks(links.reached, "name"), np.array(most_first), np.array(bots))
    ).tolist():
        best.setdefault(hops[at].reached, (hops[at], commits[at], bots[at]))
    page = list(best)[arguments.offset :][: arguments.limit]
    rows = rows_for(reader, page, [[best[person][0]] for person in page])
    memberships = reader.expand(numbers(page), Move(outgoing=frozenset({MEMBER_OF}) & {*view.schema.types}))
    for row, person, teams in zip(rows, page, names_by_origin(reader, memberships, page), strict=True):
        _, count, is_a_bot = best[person]
        row |= {"commits": shown(count), "teams": teams} | ({"bot": True} if is_a_bot else {})

    result = Result(rows=rows, total=len(best), values={"entity": start.ref.as_json()})
    if bot_count := sum(is_a_bot for *_, is_a_bot in best.values()):
        result.values["bot_count"] = bot_count
    if not best:
        result.outcome = "not_in_graph"
        result.message = f"The graph records nobody who has worked on {start.ref.name}. {GAP}"
    return report_bounds(result, view, arguments, None if links.complete else "node_limit")


def experts_sentence(result: Result) -> str:
    entity, bots = result.values["entity"]["name"], result.values.get("bot_count", 0)
    bot_names = listed([row["name"] for row in result.rows if row.get("bot")], bots)
    if bots == result.total:
        return f"The graph records only bots as having worked on {entity}: {bot_names}."
    people = result.model_copy(update={"total": result.total - bots})
    names = listed([row["name"] for row in result.rows if not row.get("bot")], people.total)
    said = f"{total_of(people, 'person', 'people')} worked on {entity}, most commits first: {names}."
    return f"{said} Bots come last: {bot_names}." if any(row.get("bot") for row in result.rows) else said
