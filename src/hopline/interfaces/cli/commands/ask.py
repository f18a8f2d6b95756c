"""`ask`."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hopline.core.errors import HoplineError
from hopline.graph.internals import runtime_of
from hopline.interfaces.cli.invocation import Invocation, exit_for, print_error, print_json, printable

if TYPE_CHECKING:
    from hopline.core.results import Answer, Result, Step, Suggestion
    from hopline.graph.conversation import Conversation

_FAREWELLS = ("exit", "quit")


def ask(
    invocation: Invocation,
    words: Annotated[
        list[str] | None, typer.Argument(metavar="QUESTION", help="With none, starts a conversation.")
    ] = None,
    model: Annotated[
        str | None,
        typer.Option("--model", metavar="MODEL", help="Such as anthropic:claude-sonnet-5-5 or ollama:NAME."),
    ] = None,
    cypher: Annotated[bool, typer.Option("--cypher", help="Let the model write read-only Cypher.")] = False,
    remember: Annotated[bool, typer.Option("--remember", help="Keep the answer in memory.")] = False,
    document: Annotated[
        Path | None,
        typer.Option("--document", metavar="FILE", help="Have the model propose this text's facts."),
    ] = None,
) -> None:
    """Answer a question, with the hops that prove the answer."""
    question = " ".join(words) if words else None
    is_interactive = question is None and document is None
    if is_interactive and invocation.as_json:
        raise HoplineError("--json prints one answer, so it needs a question.")
    settings: dict[str, Any] = {"cypher": True} if cypher else {}
    settings |= {"memory": {"keep_answers": True}} if remember else {}
    with invocation.connect(**settings) as graph:
        # A model's calls are shown as it makes them. The router's are shown with its answer.
        is_watched = runtime_of(graph).model(model) is not None and not invocation.as_json
        conversation = graph.conversation(model, on_step=_show_step if is_watched else None)
        if is_interactive:
            # A graph that can't be read should fail now, not at the first question.
            runtime_of(graph).toolbox().view()
            _converse(conversation)
            return
        answer = conversation.read(document, question) if document else conversation.ask(question or "")
    (print_json if invocation.as_json else _show)(answer)
    exit_for(answer.outcome)


def _converse(conversation: "Conversation") -> None:
    offered: dict[str, Suggestion] = {}
    for question in _questions():
        try:
            if chosen := offered.get(question):
                print(printable(chosen.question))
            answer = conversation.ask(chosen or question)
            _show(answer, numbered=True)
            offered = {str(number): each for number, each in enumerate(answer.suggestions, 1)}
        except KeyboardInterrupt:
            print("\nStopped.")
        except HoplineError as error:
            if not sys.stdin.isatty():
                raise
            print_error(str(error))
        print()


def _questions() -> Iterator[str]:
    if is_typed := sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  Gives `input` its editing keys and history.
        print("Ask a question, or type the number of a suggested one. Type exit, or press Ctrl-D, to leave.")
    with suppress(EOFError, KeyboardInterrupt):
        while (line := input("? " if is_typed else "").strip()).lower() not in _FAREWELLS:
            if line:
                yield line


def _show_step(step: "Step") -> None:
    from hopline.interfaces.cli.display import console, step_line

    console().print(step_line(step))


def _show(answer: "Answer", *, numbered: bool = False) -> None:
    from hopline.answers.conclusion import decisive
    from hopline.interfaces.cli.display import console, show_answer

    if answer.model:
        # The rows under a model's reply are those that it rests on, not those of its last look round.
        show_answer(answer.model_copy(update={"steps": decisive(answer.steps)}), steps=False)
    else:
        _show_routed(answer)
    if answer.suggestions:
        console().print("\nAsk next:" if answer.outcome == "answered" else "\nYou could ask:", style="dim")
    for number, each in enumerate(answer.suggestions, 1):
        console().print(f"  {f'{number}. ' if numbered else ''}{printable(each.question)}")


def _show_routed(answer: "Answer") -> None:
    """A briefing has a line of text for each call, which is shown over that call's rows."""
    from hopline.interfaces.cli.display import console, show_answer, show_result

    for step in answer.steps:
        # Plans and lists of relations are for programs, and `--json` has them.
        if step.tool != "follow":
            arguments = {name: value for name, value in step.arguments.items() if name != "relations"}
            _show_step(step.model_copy(update={"arguments": arguments}))
    steps = [step.model_copy(update={"result": _for_a_person(step.result)}) for step in answer.steps]
    calls = [step for step in steps if step.tool != "recall"]
    body, _, caveats = answer.text.partition("\n\n")
    if len(calls) < 2 or len(body.splitlines()) != len(calls):
        show_answer(answer.model_copy(update={"steps": steps}), steps=False)
        return
    for number, (line, step) in enumerate(zip(body.splitlines(), calls, strict=True)):
        if number:
            print()
        show_result(step.result, line)
    if caveats:
        console().print(f"\n{printable(caveats)}")


def _for_a_person(result: "Result") -> "Result":
    """With `ONCALL_FOR` and the like in plain words. `hopline call` shows them as a program needs them."""
    from hopline.text.words import relation_in_words

    def plain(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(plain, value))
        if not isinstance(value, dict):
            return value
        is_a_relation = "type" in value and not value.keys().isdisjoint({"source_id", "source", "direction"})
        return {name: plain(each) for name, each in value.items()} | (
            {"type": relation_in_words(value["type"])} if is_a_relation else {}
        )

    values = {
        name: value
        for name, value in result.values.items()
        if name not in ("relations", "unverified") or result.tool in ("describe", "schema")
    }
    citations = [each.model_copy(update={"type": relation_in_words(each.type)}) for each in result.citations]
    return result.model_copy(
        update={"rows": plain(result.rows), "values": plain(values), "citations": citations}
    )
