"""A name in a question, as a tool's argument."""

from __future__ import annotations

from collections.abc import Collection

from hopline.core.names import NodeRef
from hopline.core.results import Unresolved
from hopline.questions.mentions import Mention
from hopline.traversal.view import View


def meant_by(mention: Mention, labels: Collection[str] = ()) -> NodeRef | None:
    """The one entity that it means, where these labels are wanted. An exact spelling wins."""
    fitting = [ref for ref in mention.refs if not labels or ref.label in labels]
    fitting = [ref for ref in fitting if mention.text in (ref.name, ref.key)] or fitting
    return fitting[0] if len(fitting) == 1 else None


def argument_for(view: View, mention: Mention, labels: Collection[str] = ()) -> str:
    """The plainest text that resolves to what was meant, or else what was typed, for the tool to refuse."""
    if (ref := meant_by(mention, labels)) is None:
        return mention.text
    try:
        return ref.name if view.resolve(ref.name).ref == ref else ref.id
    except Unresolved:
        return ref.id
