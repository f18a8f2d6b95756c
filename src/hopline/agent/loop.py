"""The loop: the model calls tools until it replies, and the reply goes out only if it passes the check."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from pydantic import PydanticUserError, ValidationError
from pydantic_ai import Agent, ModelRetry, RunContext, UsageLimits, exceptions
from pydantic_ai.messages import ModelMessage, ModelResponse, ToolCallPart

from hopline.agent.budget import BudgetedToolset, Stop
from hopline.agent.calls import as_evidence, as_shown
from hopline.agent.earlier_turns import as_messages, still_true
from hopline.agent.judge import NOT_JUDGED, judged
from hopline.agent.models import context_warning, failure, resolve_model, settings_for
from hopline.agent.prompt import instructions
from hopline.agent.request import Request
from hopline.agent.toolset import ANY_ARGUMENTS
from hopline.answers.caveats import with_caveats
from hopline.answers.own_answers import answer_from, rendered
from hopline.core.errors import HoplineError
from hopline.core.results import Answer, Result, Step
from hopline.core.schema import Schema
from hopline.grounding.check import ReplyVerdict, check_output, check_reply
from hopline.tools.schemas import size_of_tools
from hopline.tools.toolbox import Toolbox

# Besides one for each step: the reply, its retry, and a few calls that were too malformed to run.
_SPARE_REQUESTS = 5
_RETRIES = 3


class _Rejected(Exception):
    """The second reply failed the check too, or there is nothing for any reply to rest on."""


class _ModelFailed(Exception):
    """The model's own code raised."""


class Search:
    """One question to one model."""

    def __init__(self, toolbox: Toolbox, request: Request, recalled: Sequence[Step] = ()) -> None:
        assert request.model is not None
        self._toolbox, self._request, self._recalled = toolbox, request, recalled
        self._offered = [tool.name for tool in toolbox.offered(request.tools)]
        self._model = resolve_model(request.model, request.settings.base_url)
        self._earlier = still_true(request.history, toolbox.view().reader.version)
        self._citable = [*(step for steps in self._earlier for step in steps), *recalled]
        self._toolset = BudgetedToolset(toolbox, request, self._citable)
        self._prompt: tuple[Schema, str] | None = None
        self._rejections: list[ReplyVerdict] = []
        self._passed = ReplyVerdict()
        self._tokens = 0
        self._too_long: str | None = None

    async def run(self) -> Answer:
        for step in self._recalled:
            self._request.report(step)
        seconds = self._request.settings.seconds
        try:
            return self._accepted(await self._converse())
        except PydanticUserError as error:
            raise HoplineError(f"output_type can't be used. {str(error).partition('. ')[0]}.") from None
        except _Rejected:
            return self._replaced(None)
        except Stop as stop:
            return self._replaced(f"The search stopped early: {stop}.")
        except exceptions.RunTimedOut:
            return self._replaced(f"The search stopped early: it used its time budget of {seconds:g} s.")
        except (exceptions.ToolRetriesExceeded, exceptions.OutputRetriesExceeded):
            return self._replaced("The search stopped early: the model kept sending what couldn't be used.")
        except (exceptions.AgentRunError, exceptions.UserError, _ModelFailed) as error:
            message = failure(str(self._request.model_name), error)
            if not self._toolset.steps:
                raise HoplineError(message) from error
            return self._replaced(message)

    def audit_fields(self) -> dict[str, Any]:
        return {"rejected": [list(verdict.reasons) for verdict in self._rejections], "tokens": self._tokens}

    def _agent(self) -> Agent[None, Any]:
        agent: Agent[None, Any] = Agent(
            self._model,
            name="hopline",
            output_type=self._request.output_type or str,
            instructions=self._instructions,
            toolsets=[self._toolset],
            retries=_RETRIES,
            model_settings=settings_for(self._model),
        )
        # Hopline's own spans leave content out unless it is asked for, and pydantic-ai's wouldn't.
        agent.instrument = False
        agent.output_validator(self._validated)
        return agent

    async def _converse(self) -> Any:
        settings = self._request.settings
        async with self._agent().iter(
            self._user_prompt(),
            message_history=as_messages(self._request.history, self._earlier, settings.result_tokens),
            usage_limits=UsageLimits(request_limit=None),
            timeout=settings.seconds,
        ) as run:
            node = run.next_node
            while not Agent.is_end_node(node):
                if Agent.is_call_tools_node(node):
                    self._tokens = run.usage.total_tokens
                    self._audit_unusable_calls(node.model_response)
                    node = await run.next(node)
                    continue
                self._check_budget(run.usage.requests)
                with _blaming_the_model():
                    node = await run.next(node)
                self._too_long = self._too_long or self._context_warning(run.all_messages()[:-1])
            return node.data.output

    def _context_warning(self, sent: Sequence[ModelMessage]) -> str | None:
        tools = self._toolbox.offered(self._request.tools)
        parts = (getattr(part, "content", "") for message in sent for part in message.parts)
        size = size_of_tools(tools) + len(self._instructions()) + sum(len(str(part)) for part in parts)
        return context_warning(self._model, size, self._request.settings.context_tokens)

    def _check_budget(self, requests: int) -> None:
        settings = self._request.settings
        if self._tokens >= settings.tokens:
            raise Stop(f"it used its budget of {settings.tokens:,} tokens")
        if requests >= settings.steps + _SPARE_REQUESTS:
            raise Stop("the model kept sending what couldn't be used")

    def _audit_unusable_calls(self, response: ModelResponse) -> None:
        """pydantic-ai turns these back before they reach the toolbox, but they are refusals all the same."""
        for call in response.tool_calls:
            if message := self._fault_in(call):
                refusal = Result(tool=call.tool_name, outcome="refused", message=message)
                self._toolbox.trail.call(self._toolbox.caller, {"given": call.args}, refusal)

    def _fault_in(self, call: ToolCallPart) -> str | None:
        if call.tool_name not in self._offered:
            is_the_reply = self._request.is_typed and call.tool_name.startswith("final_result")
            return None if is_the_reply else "The tool was not offered."
        try:
            ANY_ARGUMENTS.validate_json(call.args if isinstance(call.args, str) and call.args else "{}")
        except ValidationError:
            return "The arguments are not a JSON object."
        return None

    def _user_prompt(self) -> str:
        request = self._request
        recalled = enumerate(self._recalled, len(self._citable) - len(self._recalled) + 1)
        notes = [
            as_evidence(step.result, request.settings.result_tokens, ref=f"r{at}") for at, step in recalled
        ]
        return "\n\n".join(
            [request.question, *([request.attachment.text] if request.attachment else []), *notes]
        )

    def _instructions(self) -> str:
        """Asked before every request. It is written again only if the schema has changed."""
        request, schema = self._request, self._toolbox.view().schema
        if self._prompt is None or self._prompt[0] != schema:
            self._offered = [tool.name for tool in self._toolbox.offered(request.tools)]
            prompt = instructions(
                self._toolbox, request.question, self._offered, references=not request.is_typed
            )
            self._prompt = (
                schema,
                f"{prompt}\n\n{request.attachment.instructions}" if request.attachment else prompt,
            )
        return self._prompt[1]

    def _check(self, output: Any) -> ReplyVerdict:
        request = self._request
        steps = [as_shown(step, request.settings.result_tokens) for step in self._basis()]
        if request.is_typed:
            return check_output(output, request.given, steps, self._toolbox, earlier=self._citable)
        shown = [*self._citable, *(steps if self._toolset.steps else ())]
        refs = {f"r{number}": step for number, step in enumerate(shown, 1)}
        return check_reply(output, request.given, steps, self._toolbox, earlier=self._citable, refs=refs)

    async def _validated(self, ctx: RunContext[None], output: Any) -> Any:
        verdict = await asyncio.to_thread(self._check, output)
        steps = [*self._citable, *self._toolset.steps]
        verdict = await judged(verdict, self._request.question, steps, self._request.settings)
        if verdict.grounded:
            self._passed = verdict
            return output
        self._rejections += [verdict] if verdict.reasons else []
        if verdict.has_nothing_to_rest_on or len(self._rejections) > 1:
            raise _Rejected
        raise ModelRetry(verdict.feedback)

    def _basis(self) -> list[Step]:
        """What the reply rests on: its own calls, or else the last turn's, or else notes from memory."""
        notes = [step for step in self._recalled if step.arguments.get("entity")]
        return self._toolset.steps or (self._earlier[-1] if self._earlier else []) or notes

    def _accepted(self, output: Any) -> Answer:
        answer, passed = answer_from(self._basis(), self._toolbox), self._passed
        if self._request.is_typed:
            answer.output = output
            return self._finished(answer, [each for each in passed.caveats if each == NOT_JUDGED])
        answer.text, answer.statements, answer.caveats = passed.text, passed.statements, passed.caveats
        return self._finished(answer, [])

    def _replaced(self, stopped: str | None) -> Answer:
        answer = answer_from(self._toolset.steps, self._toolbox)
        answer.fallback, answer.stopped = True, stopped
        return self._finished(answer, [stopped])

    def _finished(self, answer: Answer, caveats: Sequence[str | None]) -> Answer:
        answer.grounded, answer.model = bool(answer.steps), self._request.model_name
        for caveat in filter(None, [*caveats, self._too_long]):
            answer.text = with_caveats(answer.text, [caveat])
            answer.statements += rendered(caveat)
            answer.caveats.append(caveat)
        return answer


@contextmanager
def _blaming_the_model() -> Iterator[None]:
    """A model of the user's own may raise anything."""
    try:
        yield
    except (HoplineError, exceptions.AgentRunError):
        raise
    except Exception as error:
        raise _ModelFailed(str(error) or type(error).__name__) from error
