"""`explore`: the sequences of relations that lead from an entity, ranked against a question."""

from __future__ import annotations

from pydantic import Field

from hopline.core.phrases import counted
from hopline.core.results import Result
from hopline.tools.bounds import report_bounds
from hopline.tools.definition import MOST_ROWS, EntityName, Paged, Tool, examples
from hopline.tools.sentences import total_of
from hopline.traversal.view import View

_MOST_SAID = 5


class ExploreArguments(Paged):
    entity: EntityName
    question: str = Field("", max_length=2_000, description="Ranks the sequences by its words.")
    depth: int = Field(3, ge=1, le=4, description="The most relations in a sequence.")
    limit: int = Field(10, ge=1, le=MOST_ROWS, description="The most sequences to return.")


def explore(view: View, arguments: ExploreArguments) -> Result:
    from hopline.questions.explore.sequences import Sequences

    start = view.resolve(arguments.entity)
    found = Sequences(view, start, arguments.question, min(arguments.depth, view.max_depth))
    page = found.readings[arguments.offset : arguments.offset + arguments.limit]
    result = Result(
        rows=[found.row(reading) for reading in page],
        total=len(found.readings),
        total_exact=not found.pruned,
        values={"entity": start.ref.as_json()},
    )
    if not found.readings and not found.stopped:
        result.outcome = "not_in_graph"
        result.message = f"The graph records no edge at {start.ref.name}. That may be a gap in the graph."
    report_bounds(result, view, arguments, found.stopped, narrow="depth")
    if found.pruned and not result.truncated:
        result.cut("row_limit", "Only the likeliest sequences were followed; give a question to steer them.")
    return result


def _sentence(result: Result) -> str:
    best = [f"{row['sequence']} ({counted(row['count'], 'end')})" for row in result.rows[:_MOST_SAID]]
    found = f"From {result.values['entity']['name']}, found {total_of(result, 'sequence')} of relations"
    return f"{found}: {'; '.join(best)}." if best else f"{found}."


EXPLORE = Tool(
    "explore",
    "The sequences of relations that really lead from an entity, best match for a question first. Each has "
    "a count, a few ends and the `follow` plan that lists them all. Use it to plan on an unfamiliar graph.",
    ExploreArguments,
    explore,
    examples=examples("Explore {entity}", "Explore the graph from {entity}"),
    sentence=_sentence,
)
