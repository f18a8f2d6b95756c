"""A bundled demo's facts as plain values, to work answers out from, beside a graph that holds them."""

from functools import cached_property

from hopline.core.batches import Node
from hopline.packs.bundled.demos import demo_facts
from tests.support.graphs import in_memory


class Demo:
    def __init__(self, name):
        self.name, facts = name, list(demo_facts(name))
        self.nodes = {fact.key: fact for fact in facts if isinstance(fact, Node)}
        self.edges = [fact for fact in facts if not isinstance(fact, Node)]

    @cached_property
    def graph(self):
        return in_memory(self.nodes.values(), self.edges, pack=self.name)

    def __getitem__(self, key):
        return self.nodes[key].properties

    def keys(self, label):
        return [key for key, node in self.nodes.items() if node.label == label]

    def of(self, relation):
        return [edge for edge in self.edges if edge.type == relation]

    def targets(self, key, relation):
        return [edge.target.key for edge in self.of(relation) if edge.source.key == key]

    def sources(self, key, relation):
        return [edge.source.key for edge in self.of(relation) if edge.target.key == key]

    def names(self, tool, **arguments):
        return [row["name"] for row in self.graph.call(tool, **arguments).rows]
