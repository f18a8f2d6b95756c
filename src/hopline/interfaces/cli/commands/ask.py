"""`ask`."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hopline.core.errors import HoplineError
from hopline.graph.internals import runtime_of
from hopline.interfaces.cli.invocation import Invocation, exit_for, print_error, print_json

if TYPE_CHECKING:
    from hopline.core.results import Answer, Step
    from hopline.graph.conversation import Conversation

_FAREWELLS = ("exit", "quit")


def ask(
    invocation: Invocation,
    question: Annotated[
        str | None, typer.Argument(metavar="QUESTION", help="In quotes. With none, starts a conversation.")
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

    is_interactive = question is None and document is None
    if is_interactive and invocation.as_json:
        raise HoplineError("--json prints one answer, so it needs a question.")
    settings: dict[str, Any] = {"cypher": True} if cypher else {}
    settings |= {"memory": {"keep_answers": True}} if remember else {}
    with invocation.connect(**settings) as graph:
        conversation = graph.conversation(model, on_step=None if invocation.as_json else _show_step)
        if is_interactive:
            # A graph that can't be read should fail now, not at the first question.
            runtime_of(graph).toolbox().view()
            _converse(conversation)
            return
        answer = conversation.read(document, question) if document else conversation.ask(question or "")
    (print_json if invocation.as_json else _show)(answer)
    exit_for(answer.outcome)


def _converse(conversation: "Conversation") -> None:
    for question in _questions():
        try:
            _show(conversation.ask(question))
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
        print("Ask a question. Type exit, or press Ctrl-D, to leave.")
    with suppress(EOFError, KeyboardInterrupt):
        while (line := input("? " if is_typed else "").strip()).lower() not in _FAREWELLS:
            if line:
                yield line


def _show_step(step: "Step") -> None:
    from hopline.interfaces.cli.display import console, step_line

    console().print(step_line(step))


def _show(answer: "Answer") -> None:
    from hopline.grounding.conclusion import decisive
    from hopline.interfaces.cli.display import show_answer

    # The rows under a model's reply are those that it rests on, not those of its last look round.
    shown = answer.model_copy(update={"steps": decisive(answer.steps)}) if answer.model else answer
    show_answer(shown, steps=False)
