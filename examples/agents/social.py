"""A Cypher agent over a small, fictional social graph that is declared with typed classes.

Run it with a model's name: python examples/agents/social.py anthropic:claude-sonnet-5-5
"""

import sys
from tempfile import TemporaryDirectory

from pydantic import BaseModel
from pydantic_ai.models import Model

import hopline


class Person(hopline.Entity):
    name: str


class City(hopline.Entity):
    name: str


class Knows(hopline.Relation):
    source: Person
    target: Person


class LivesIn(hopline.Relation):
    source: Person
    target: City


class People(BaseModel):
    names: list[str]


HOMES = {"Alice": "London", "Bob": "Paris", "Carol": "Paris", "Dave": "Berlin", "Erin": "Paris"}
ACQUAINTANCES = [("Alice", "Bob"), ("Alice", "Carol"), ("Alice", "Dave"), ("Bob", "Erin")]


def main(model: Model | str) -> None:
    with TemporaryDirectory() as folder, hopline.connect(folder) as graph:
        graph.upsert(
            [LivesIn(source=Person(name=name), target=City(name=city)) for name, city in HOMES.items()],
            [Knows(source=Person(name=one), target=Person(name=other)) for one, other in ACQUAINTANCES],
        )
        answer = graph.ask(
            "Which people that Alice knows live in Paris?",
            model,
            tools=["schema", "sample", "cypher"],
            output_type=People,
        )
    # There is no output where the model's reply failed the check. The text is then built from the rows.
    print(", ".join(answer.output.names) if answer.output else answer.text)
    print(answer.query)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else sys.exit(__doc__))
