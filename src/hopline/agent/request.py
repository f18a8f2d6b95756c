"""A question with all that goes with it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from hopline.agent.settings import AgentSettings
from hopline.core.errors import HoplineError
from hopline.core.results import Answer, Step, Suggestion

if TYPE_CHECKING:
    from pydantic_ai.models import Model

LONGEST_QUESTION = 20_000


class Turn(NamedTuple):
    """An earlier question in the same conversation."""

    question: str
    answer: Answer


class Attachment(NamedTuple):
    """A text for the model to read as data, and what to do with it."""

    instructions: str
    text: str


@dataclass(frozen=True)
class Request:
    question: str
    model: Model | str | None = None
    """None is the router."""
    tools: Sequence[str] | None = None
    output_type: Any = None
    settings: AgentSettings = field(default_factory=AgentSettings)
    history: Sequence[Turn] = ()
    on_step: Callable[[Step], object] | None = None
    attachment: Attachment | None = None
    suggestion: Suggestion | None = None
    """The call to make, where the question is one that an earlier answer offered. It needs no model."""

    def __post_init__(self) -> None:
        if not isinstance(self.question, str) or not self.question.strip():
            raise HoplineError("The question is empty.")
        if len(self.question) > LONGEST_QUESTION:
            raise HoplineError(f"The question is over {LONGEST_QUESTION:,} characters long.")
        if isinstance(self.tools, str):
            raise HoplineError(f"tools is a list of names, such as [{self.tools!r}].")
        if self.model is not None and not (isinstance(self.model, str) or hasattr(self.model, "model_name")):
            raise HoplineError(
                f"A model is a pydantic-ai model or its name, not {type(self.model).__name__}."
            )
        if self.model is None and (self.is_typed or self.attachment):
            needy = "Reading a document" if self.attachment else "output_type"
            raise HoplineError(f"{needy} needs a model. Name one with --model, model= or HOPLINE_MODEL.")

    @property
    def is_typed(self) -> bool:
        return self.output_type not in (None, str)

    @property
    def model_name(self) -> str | None:
        return self.model if self.model is None or isinstance(self.model, str) else self.model.model_name

    @property
    def given(self) -> str:
        """The user's own words, which a reply may repeat."""
        return f"{self.question}\n{self.attachment.text}" if self.attachment else self.question

    def report(self, step: Step) -> None:
        if self.on_step is not None:
            self.on_step(step)
