"""The words for a bound that was hit."""

from __future__ import annotations

from hopline.core.phrases import counted
from hopline.core.results import Reason, Result
from hopline.tools.definition import Paged
from hopline.traversal.view import View

PAST_THE_END = "The offset is past the last"


def report_bounds(
    result: Result, view: View, page: Paged, stopped: Reason | None = None, depth: int = 0, narrow: str = ""
) -> Result:
    """Marks the result with each bound that it hit. The one that hides most is the `reason`.

    `stopped` is what ended a walk of this `depth`, and `narrow` names the arguments that would narrow it.
    """
    by = f"narrow by {narrow}" if narrow else "ask something narrower"
    if stopped == "timeout":
        result.cut(stopped, f"Stopped after {view.deadline.seconds:g} s, so there may be more; {by}.")
    if stopped == "node_limit":
        bound = (
            f"{view.memory.limit // 10**6:,} MB of edges"
            if view.memory.is_spent
            else f"{view.max_nodes:,} nodes"
        )
        result.cut(stopped, f"Stopped at {bound}, so there may be more; {by}.")
    if page.offset + page.limit < result.total:
        total = f"{'' if result.total_exact else 'At least '}{result.total:,} in all"
        result.cut("row_limit", f"{total}; {f'{by}, or ' if narrow else ''}page with offset.")
    elif page.offset >= result.total > 0:
        result.message = f"{PAST_THE_END} of the {result.total:,} rows."
    if stopped == "depth_limit":
        reached = min(depth, view.max_depth)
        remedy = "raise depth to see it" if reached < view.max_depth else "that is as deep as you may go"
        result.cut(stopped, f"More lies beyond {counted(reached, 'hop')}; {remedy}.")
    return result
