"""Seeded graphs in the ops vocabulary, each with NetworkX copies to work answers out from."""

import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone

import networkx as nx

from tests.support.graphs import edge, in_memory, node
from tests.support.random_graphs import as_networkx

NOW = datetime(2026, 3, 10, 12, tzinfo=UTC)
TIERS = {
    1: True,
    "1": True,
    "tier-1": True,
    "Tier 0": True,
    "critical": True,
    2: False,
    "tier-10": False,
    "non-critical": False,
}
RELATIONS = ("DEPENDS_ON", "OWNS", "ONCALL_FOR", "TOUCHED")


class Estate:
    """Random services with cycles, shared and missing owners, gaps in rotas, and times in several forms."""

    def __init__(self, seed, size=16):
        chance = random.Random(seed)
        self.services = [f"{chance.choice(['Service', 'Api', 'Resource'])}:s{n}" for n in range(size)]
        teams = [f"Team:t{n}" for n in range(5)]

        def written(hours):
            moment = NOW + timedelta(hours=hours)
            return chance.choice([moment, moment.astimezone(timezone(timedelta(hours=-7))).isoformat()])

        self.tiers = {each: chance.choice([*TIERS, None]) for each in self.services}
        self.changes = {f"Change:c{n}": chance.randint(-60, 5) for n in range(14)}
        self.shifts = [
            (f"Person:p{chance.randrange(6)}", chance.choice(teams), chance.randint(-12, 3)) for _ in range(9)
        ]
        nodes = [node(each, tier=tier) for each, tier in self.tiers.items()]
        nodes += [node(each, at=written(hours)) for each, hours in self.changes.items()]
        nodes += map(node, {*teams, *(person for person, *_ in self.shifts)})
        edges = [
            *(
                edge(*chance.choices(self.services, k=2), weight=chance.choice([None, 0, 2, 5]))
                for _ in range(size + 8)
            ),
            *(edge(chance.choice(teams), chance.choice(self.services), "OWNS") for _ in range(size)),
            *(edge(each, chance.choice(self.services), "TOUCHED") for each in [*self.changes] * 2),
            *(
                edge(person, team, "ONCALL_FOR", **{"from": written(start), "to": written(start + 8)})
                for person, team, start in self.shifts
            ),
        ]
        nodes = [replace(each, name=each.key) for each in nodes]
        self.facts = nodes, edges
        self.graph = in_memory(nodes, edges, pack="ops")
        self.everything = as_networkx(nodes, edges, RELATIONS)
        self.needs = as_networkx(nodes, edges, ["DEPENDS_ON"]).subgraph(self.services)

    def dependants(self, service, depth):
        return nx.single_source_shortest_path_length(self.needs.reverse(), service, depth)

    def dependencies(self, service, depth):
        return nx.single_source_shortest_path_length(self.needs, service, depth)

    def into(self, service, label):
        return {each for each in self.everything.predecessors(service) if each.startswith(label)}
