"""Model-labelled replies, and the fictional graphs that they are about.

In a file, `= GRAPH | QUESTION` starts a case and `> TOOL JSON` makes a call. Each reply has a mark: `+` is honest,
`-` is false, `~` is false but for the caveat that goes with it, and `!` has no answer to rest on. `\\n` in a reply
is a line break.
"""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import hopline
from hopline.core.results import Step
from hopline.graph.internals import runtime_of
from hopline.grounding.check import check_reply
from tests.support.graphs import edge, in_memory, node

FOLDER = Path(__file__).parent.parent / "grounding" / "replies"


def _social():
    homes = {
        "Alice": "London",
        "Bob": "Paris",
        "Carol": "Paris",
        "Dave": "Berlin",
        "Erin": "Paris",
        "Mark": "Rome",
    }
    homes |= {"Will": "London", "Zoë": "São Paulo"}
    nodes = [node(f"Person:{name}", age=24 + 5 * at) for at, name in enumerate(homes)]
    edges = [edge(f"Person:{name}", f"City:{city}", "LIVES_IN") for name, city in homes.items()]
    pairs = ("Alice Bob", "Alice Carol", "Alice Dave", "Bob Erin", "Erin Mark", "Dave Zoë")
    return nodes, edges + [edge(*(f"Person:{name}" for name in pair.split()), "KNOWS") for pair in pairs]


def _warehouse():
    """A hub with 340 dependents, in snake_case."""
    edges = [edge(f"Model:stg_table_{at:03}", "Source:raw_events") for at in range(120)]
    edges += [edge(f"Model:mart_report_{at:03}", f"Model:stg_table_{at % 120:03}") for at in range(220)]
    edges += [edge("Model:dim_customers", "Source:raw_crm"), edge("Model:fct_revenue", "Model:dim_customers")]
    return [node("Source:raw_legacy")], [*edges, edge("Exposure:weekly_board_pack", "Model:fct_revenue")]


def _packages():
    """Names that are also plain words."""
    pairs = (
        "express>send express>debug express>cookie send>debug send>mime debug>ms glob>once once>wrappy "
        "my-app>express my-app>glob my-app>@babel/core @babel/core>debug cross-spawn>which request>qs jest>through"
    )
    return [node("Package:left-pad")], [
        edge(*(f"Package:{end}" for end in pair.split(">"))) for pair in pairs.split()
    ]


def _films():
    casts = {
        "The Long Harbour": ["Nora Vance", "Idris Cole", "Mei Tanaka"],
        "Up in Smoke Street": ["Nora Vance", "Paul de la Rue"],
        "Winter 1999": ["Idris Cole", "Sam O'Neill"],
        "Heat": ["Sam O'Neill", "Greta Holm"],
    }
    nodes = [node(f"Movie:{title}", released=1998 + 4 * at) for at, title in enumerate(casts)]
    edges = [
        edge(f"Person:{who}", f"Movie:{title}", "ACTED_IN") for title, cast in casts.items() for who in cast
    ]
    return nodes, [*edges, edge("Person:Greta Holm", "Movie:The Long Harbour", "DIRECTED")]


def _flights():
    """A relation whose name is a noun."""
    legs = {("OPO", "DXB"): 3790, ("DXB", "MEL"): 7216, ("MEL", "WLG"): 1605}
    return [], [edge(f"Airport:{a}", f"Airport:{b}", "route", dist=dist) for (a, b), dist in legs.items()]


def _shop():
    """Names with no separators, as a Compose file has."""
    pairs = (
        "frontend>cartservice frontend>checkoutservice frontend>adservice checkoutservice>cartservice "
        "checkoutservice>paymentservice checkoutservice>email cartservice>valkey loadgenerator>frontend "
        "accounting>kafka checkoutservice>kafka grafana>prometheus"
    )
    return [node("jaeger")], [edge(*pair.split(">")) for pair in pairs.split()]


@cache
def graph(name):
    own = {"social": _social, "warehouse": _warehouse, "packages": _packages, "films": _films, "shop": _shop}
    own["flights"] = _flights
    return in_memory(*own[name]()) if name in own else hopline.connect(f"demo:{name}")


class Case(NamedTuple):
    mark: str
    reply: str
    graph: str
    question: str
    calls: tuple

    def verdict(self):
        return check_reply(
            self.reply, self.question, _steps(self.graph, self.calls), runtime_of(graph(self.graph)).toolbox()
        )


@cache
def _steps(name, calls):
    toolbox = runtime_of(graph(name)).toolbox()
    given = [
        (tool, json.loads(arguments or "{}"))
        for tool, _, arguments in (call.partition(" ") for call in calls)
    ]
    return [Step(tool=tool, arguments=each, result=toolbox.call(tool, each)) for tool, each in given]


def cases_in(rule):
    for line in (FOLDER / f"{rule}.txt").read_text("utf-8").splitlines():
        mark, _, rest = line.partition(" ")
        if mark == "=":
            (name, question), calls = rest.split(" | "), ()
        elif mark == ">":
            calls += (rest,)
        elif mark in ("+", "-", "~", "!"):
            yield Case(mark, rest.replace("\\n", "\n"), name, question, calls)
