"""`ask`."""

from typing import Annotated

import typer

from hopline.interfaces.cli.invocation import Invocation, command, exit_for, print_json


def register(app: typer.Typer) -> None:
    app.command()(command(ask))


def ask(invocation: Invocation, question: Annotated[str, typer.Argument(metavar="QUESTION")]) -> None:
    """Answer a question, with the hops that prove the answer."""
    with invocation.connect() as graph:
        answer = graph.ask(question)
    if invocation.as_json:
        print_json(answer)
    else:
        from hopline.interfaces.cli.display import show_answer

        show_answer(answer)
    exit_for(answer.outcome)
