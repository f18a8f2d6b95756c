"""A research assistant that says whether the model's own words got through the check.

It uses the fictional demo:research. Give a model's name as the argument; with none, the router answers.
"""

import sys

from pydantic_ai.models import Model

import hopline


def main(model: Model | str | None = None) -> None:
    with hopline.connect("demo:research") as graph:
        answer = graph.ask("Which accepted claims depend on the corrected dataset version?", model)
    print(answer.text)
    print("Worded by:", answer.model if answer.model and not answer.fallback else "Hopline")


if __name__ == "__main__":
    main(*sys.argv[1:2])
