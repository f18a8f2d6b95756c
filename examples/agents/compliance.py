"""An audit assistant that prints the hops behind each finding.

It uses the fictional demo:compliance. Give a model's name as the argument; with none, the router answers.
"""

import sys

from pydantic_ai.models import Model

import hopline


def main(model: Model | str | None = None) -> None:
    with hopline.connect("demo:compliance") as graph:
        answer = graph.ask("What are the open findings for PCI DSS?", model)
    print(answer.text)
    for row in (row for step in answer.steps for row in step.result.rows if row.get("path")):
        print(f"{row['name']}:", "; ".join("{source} {type} {target}".format(**hop) for hop in row["path"]))


if __name__ == "__main__":
    main(*sys.argv[1:2])
