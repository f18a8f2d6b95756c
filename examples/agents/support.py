"""A recall assistant. The mailing list comes from the tool's rows, never from the model's text.

It uses the fictional demo:support. Give a model's name as the argument; with none, the router answers.
"""

import sys

from pydantic_ai.models import Model

import hopline


def main(model: Model | str | None = None) -> None:
    with hopline.connect("demo:support") as graph:
        answer = graph.ask(
            "Which customers does recall RC-31 affect?", model, tools=["recall_impact", "find"]
        )
    print(answer.text)
    rows = [row for step in answer.steps if step.tool == "recall_impact" for row in step.result.rows]
    print("Write to:", ", ".join(sorted({row["email"] for row in rows})))


if __name__ == "__main__":
    main(*sys.argv[1:2])
