"""An account briefing. Ticket statuses are checked against the demo's helpdesk before they are cited.

It uses the fictional demo:accounts. Give a model's name as the argument; with none, the router answers.
"""

import sys

from pydantic_ai.models import Model

import hopline


def main(model: Model | str | None = None) -> None:
    with hopline.connect("demo:accounts") as graph:
        answer = graph.ask("How healthy is Acme?", model)
    print(answer.text)
    for check in (check for step in answer.steps for check in step.result.values.get("live", ())):
        print(f"{check['name']}: {check['state']}")


if __name__ == "__main__":
    main(*sys.argv[1:2])
