"""Suites written on the spot, and a small graph to run them on."""

import yaml

from hopline.evaluation import evaluate
from tests.support.graphs import edge, node

NODES = [
    *(node(name, zone="public") for name in ("web", "checkout", "cart", "redis")),
    node("fraudwatch", zone="secret"),
    node("Team:shop", zone="public", pager="555-0142"),
]
EDGES = [
    edge("web", "checkout"),
    edge("checkout", "cart"),
    edge("cart", "redis"),
    edge("fraudwatch", "redis"),
    edge("Team:shop", "cart", "OWNS"),
    edge("Team:shop", "checkout", "OWNS"),
    edge("web", "redis", "PROBES"),
]
GUEST = {
    "nodes": [{"where": {"zone": "public"}}],
    "edges": [{"type": "DEPENDS_ON"}, {"type": "OWNS"}],
    "hide_properties": ["pager"],
}
BREAKS = "What breaks if redis goes down?"
RADIUS = ["cart", "checkout", "fraudwatch", "web"]
EDGE = {"subject": "web", "relation": "DEPENDS_ON", "object": "cart"}


def write_suite(folder, *cases, **settings):
    path = folder / "suite.yaml"
    path.write_text(yaml.safe_dump({"principals": {"guest": GUEST}, **settings, "cases": list(cases)}))
    return path


def run(graph, folder, *cases, **options):
    return evaluate(write_suite(folder, *cases), graph, **options)


def problems(report):
    return " ".join(each for task in report.tasks for mark in task.marks.values() for each in mark.problems)
