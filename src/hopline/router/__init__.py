"""Answers a question with no model, by choosing a tool from its example phrasings."""

from __future__ import annotations

import re
from collections.abc import Sequence

from hopline.core.results import Answer, Step
from hopline.tools.toolbox import Toolbox


def answer_question(toolbox: Toolbox, question: str, tools: Sequence[str] | None = None) -> Answer:
    usable = toolbox.available() if tools is None else toolbox.offered(tools)
    wordings = [(tool, example) for tool in usable if not tool.writes for example in tool.examples]
    for tool, example in sorted(reversed(wordings), key=lambda pair: -len(pair[1].question)):
        pattern = re.sub(r"\\{(\w+)\\}", r"(?P<\1>.+?)", re.escape(example.question.rstrip("?.")))
        if found := re.fullmatch(pattern, question.strip().rstrip("?."), re.IGNORECASE):
            arguments = {**found.groupdict(), **example.arguments}
            result = toolbox.call(tool.name, arguments)
            step = Step(tool=tool.name, arguments=arguments, result=result)
            return Answer(outcome=result.outcome, text=toolbox.sentence(result), steps=[step])
    return Answer(outcome="refused", text="That isn't a question I can answer without a model.")
