"""What a list of steps establishes, with no model: the outcome and the query."""

from __future__ import annotations

from collections.abc import Sequence

from hopline.core.results import Outcome, Step
from hopline.tools.catalogue import CYPHER

# A model calls these to find its way. They are the answer only where it calls nothing else.
_LOOKUPS = frozenset({"schema", "find", "sample", "resolve_entity", "recall"})
_SURVEYS = frozenset({"describe", "explore"})
# An empty result from one of these may only mean that the model wrote it badly.
_COMPOSED = frozenset({"follow", "explore", CYPHER})


def has_answer(step: Step) -> bool:
    return step.result.outcome in ("answered", "from_memory")


def _is_orientation(step: Step) -> bool:
    return step.tool in _LOOKUPS or step.tool in _SURVEYS


def decisive(steps: Sequence[Step]) -> list[Step]:
    """The steps that an answer rests on, without false starts and those that only found the way."""
    ran = [step for step in steps if step.result.outcome != "refused" and step.tool != "schema"]
    ran = [step for step in ran if step.tool != "recall" or has_answer(step)] or ran
    if not ran:
        refused = [step for step in steps if step.result.outcome == "refused"]
        return refused[-1:] if refused and steps[-1] is refused[-1] else list(steps[-1:])
    kept = [step for at, step in enumerate(ran) if not _made_good(step, ran[at + 1 :])]
    return (
        [step for step in kept if not _is_orientation(step)]
        or [step for step in kept if step.tool in _SURVEYS]
        or [step for step in kept if step.tool == kept[-1].tool]
    )


def _made_good(step: Step, later: Sequence[Step]) -> bool:
    """Whether a later step does what this one failed to, or does the same again."""
    if any((each.tool, each.arguments) == (step.tool, step.arguments) for each in later):
        return True
    if step.result.outcome in ("unknown_entity", "ambiguous") or step.result.reason == "timeout":
        return any(each.tool == step.tool or each.tool not in _LOOKUPS for each in later)
    if not has_answer(step) and step.tool in _COMPOSED:
        return any(has_answer(each) and each.tool not in _LOOKUPS for each in later)
    return False


def outcome_of(steps: Sequence[Step]) -> Outcome:
    chosen = decisive(steps)
    outcomes = [step.result.outcome for step in chosen if has_answer(step)]
    if outcomes:
        return "answered" if "answered" in outcomes else "from_memory"
    return chosen[-1].result.outcome if chosen else "refused"


def query_of(steps: Sequence[Step]) -> str | None:
    """The Cypher that produced the answer, as it ran."""
    ran = [step for step in decisive(steps) if step.tool == CYPHER and step.result.outcome != "refused"]
    if not ran:
        return None
    last = next(filter(has_answer, reversed(ran)), ran[-1])
    return str(last.result.values.get("query") or last.arguments["query"])
