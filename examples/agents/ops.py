"""An incident assistant: one conversation, with each call shown as it happens.

It uses the fictional demo:ops. Give a model's name as the argument; with none, the router answers.
"""

import sys

from pydantic_ai.models import Model

import hopline


def main(model: Model | str | None = None) -> None:
    with hopline.connect("demo:ops") as graph:
        incident = graph.conversation(model, on_step=lambda step: print(f"> {step.tool} {step.arguments}"))
        for question in ("What breaks if kafka goes down?", "Who should I wake if kafka goes down?"):
            print(incident.ask(question).text)


if __name__ == "__main__":
    main(*sys.argv[1:2])
