"""A model that follows a script, and what it was sent."""

from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart, ToolReturnPart, UserPromptPart
from pydantic_ai.models.function import FunctionModel


def call(tool, /, **arguments):
    return ToolCallPart(tool, arguments)


class Script(FunctionModel):
    """Each turn is a reply, a call, a list of calls, an exception, or a function that gives one. The last repeats."""

    def __init__(self, *turns):
        super().__init__(self._respond, model_name="script")
        self._turns, self.requests, self.infos = turns, [], []

    def _respond(self, messages, info):
        turn = self._turns[min(len(self.requests), len(self._turns) - 1)]
        self.requests.append(list(messages))
        self.infos.append(info)
        turn = turn() if callable(turn) else turn
        if isinstance(turn, Exception):
            raise turn
        parts = turn if isinstance(turn, list) else [turn]
        return ModelResponse(
            [
                TextPart(part) if isinstance(part, str) else ToolCallPart(part.tool_name, part.args)
                for part in parts
            ]
        )

    def _sent(self, kind):
        return [
            part.content for message in self.requests[-1] for part in message.parts if isinstance(part, kind)
        ]

    @property
    def results(self):
        return self._sent(ToolReturnPart)

    @property
    def retries(self):
        return [text for text in self._sent(UserPromptPart) if "retry_feedback" in text]

    @property
    def offered(self):
        return [tool.name for tool in self.infos[-1].function_tools]
