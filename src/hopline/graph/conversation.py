"""Sends a question to a model, or to the router where there is none."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hopline.agent.answer_flow import answer_request, route_request
from hopline.agent.request import Attachment, Request, Turn
from hopline.core.errors import HoplineError
from hopline.core.results import Answer, Result, Step, Suggestion
from hopline.graph.event_loop import wait_for
from hopline.graph.runtime import GraphRuntime, Who
from hopline.tools.toolbox import Toolbox

if TYPE_CHECKING:
    from pydantic_ai.models import Model

OnStep = Callable[[Step], object]


class Conversation:
    """A series of questions, asked one at a time by one principal. See `Graph.conversation`.

    With a model, a question may refer to earlier ones. The model may cite the results of the last three
    turns, until the graph changes. The router reads each question by itself.

    Example:
        >>> chat = graph.conversation()
        >>> first = chat.ask("What breaks if stock-db goes down?")
        >>> chat.ask(first.suggestions[0]).steps[0].tool
        'who_to_wake'
    """

    def __init__(
        self,
        runtime: GraphRuntime,
        model: Model | str | None = None,
        tools: Sequence[str] | None = None,
        principal: Who = None,
        on_step: OnStep | None = None,
    ) -> None:
        self._runtime, self._tools, self._principal, self._on_step = runtime, tools, principal, on_step
        self._model = runtime.model(model)
        self._turns: list[Turn] = []

    def ask(self, question: str | Suggestion, output_type: Any = None) -> Answer:
        """Ask the next question.

        Args:
            question: The question in words, or one of an earlier answer's `suggestions`.
            output_type: A pydantic class for the model to fill in, as in `Graph.ask`.

        Example:
            >>> graph.conversation().ask("What does stock need?").outcome
            'answered'
        """
        return self._asked(self._toolbox(), self._request(question, self._tools, output_type))

    async def aask(self, question: str | Suggestion, output_type: Any = None) -> Answer:
        """The async form of `ask`, with the same parameters.

        Example:
            >>> import asyncio
            >>> asyncio.run(graph.conversation().aask("What does stock need?")).outcome
            'answered'
        """
        request = self._request(question, self._tools, output_type)
        toolbox = await asyncio.to_thread(self._toolbox)
        return self._kept(
            request.question, await answer_request(toolbox, request, self._runtime.config.memory)
        )

    def read(self, document: str | os.PathLike[str], question: str | None = None) -> Answer:
        """Have the model read a text file and propose the facts that it states, for a person to review.

        Args:
            document: A plain text file.
            question: What to look for. By default, all that the graph lacks.

        Example:
            >>> from pathlib import Path
            >>> from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
            >>> from pydantic_ai.models.function import FunctionModel
            >>> passage = "The mailer asks stock what is left."
            >>> _ = Path("notes.txt").write_text(passage)
            >>> edge = {"subject": "mailer", "relation": "DEPENDS_ON", "object": "stock", "evidence": [passage]}
            >>> turns = iter([ToolCallPart("propose_assertion", edge), TextPart("I proposed one edge.")])
            >>> scripted = FunctionModel(lambda messages, info: ModelResponse([next(turns)]))
            >>> _ = graph.conversation(scripted).read("notes.txt")
            >>> [(each.statement, each.evidence_checked) for each in graph.review().proposals()]
            [('mailer -[DEPENDS_ON]-> stock', True)]
        """
        from hopline.agent.document import reading

        task = reading(self._toolbox(), Path(document))
        attachment = Attachment(task.instructions, task.text)
        return self._asked(
            task.toolbox, self._request(question or task.question, task.tools, None, attachment)
        )

    def _toolbox(self) -> Toolbox:
        return self._runtime.toolbox(self._principal)

    def _request(
        self,
        question: str | Suggestion,
        tools: Sequence[str] | None,
        output_type: Any,
        attachment: Attachment | None = None,
    ) -> Request:
        if isinstance(question, Suggestion):
            return Request(
                question.question, None, tools, output_type, on_step=self._on_step, suggestion=question
            )
        settings, history = self._runtime.config.agent, tuple(self._turns)
        return Request(
            question, self._model, tools, output_type, settings, history, self._on_step, attachment
        )

    def _asked(self, toolbox: Toolbox, request: Request) -> Answer:
        memory = self._runtime.config.memory
        if request.model is None:
            return self._kept(request.question, route_request(toolbox, request, memory))
        return self._kept(request.question, wait_for(answer_request(toolbox, request, memory)))

    def _kept(self, question: str, answer: Answer) -> Answer:
        self._turns.append(Turn(question, answer))
        return answer


def summary(
    runtime: GraphRuntime, tool: str, arguments: Mapping[str, Any], model: Model | str | None, principal: Who
) -> Result:
    if (chosen := runtime.model(model)) is None:
        raise HoplineError("A written summary needs a model. Name one with --model, model= or HOPLINE_MODEL.")
    from hopline.agent.summaries import summarised

    return wait_for(summarised(runtime.toolbox(principal), tool, arguments, chosen, runtime.config.agent))
