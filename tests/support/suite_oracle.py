"""The answers to the bundled suites' questions, worked out with NetworkX from each demo.yaml.

Nothing here imports Hopline. A time such as `now-3h` is read as hours from now.
"""

import re
from collections import Counter
from pathlib import Path

import networkx as nx
import yaml

PACKS = Path(__file__).parents[2] / "src" / "hopline" / "packs" / "bundled"
DAY = 24


def hours(text):
    amount, unit = re.fullmatch(r"(?:now|today)([+-]\d+)([mhd])", text).groups()
    return int(amount) * {"m": 1 / 60, "h": 1, "d": DAY}[unit]


class Demo(nx.MultiDiGraph):
    """Edges are keyed by their relation."""

    @classmethod
    def read(cls, pack):
        graph, demo = cls(), yaml.safe_load((PACKS / pack / "demo.yaml").read_text("utf-8"))
        for label, nodes in demo["nodes"].items():
            graph.add_nodes_from((key, {"label": label, **values}) for key, values in nodes.items())
        for relation, sources in demo["edges"].items():
            for source, targets in sources.items():
                for target in targets:
                    values = targets[target] if isinstance(targets, dict) else {}
                    graph.add_edges_from([(source, target, relation, values)])
        return graph

    def along(self, *relations, test=lambda edge: True):
        kept = nx.DiGraph()
        kept.add_nodes_from(self)
        edges = self.edges(keys=True, data=True)
        kept.add_edges_from(
            (a, b, edge) for a, b, relation, edge in edges if relation in relations and test(edge)
        )
        return kept

    def out(self, keys, relation, **options):
        graph = self.along(relation, **options)
        return {end for key in keys for end in graph.successors(key)}

    def into(self, keys, relation, **options):
        graph = self.along(relation, **options)
        return {end for key in keys for end in graph.predecessors(key)}

    def where(self, keys, **values):
        return {key for key in keys if values.items() <= self.nodes[key].items()}

    def names(self, keys, **more):
        return {"entities": sorted(self.nodes[key].get("name", key) for key in keys), **more}

    def lacks(self, name):
        known = {text.lower() for key, node in self.nodes(data=True) for text in (key, node.get("name", key))}
        return {"outcome": "answered" if name.lower() in known else "unknown_entity"}

    def gap(self, keys):
        return self.names(keys, outcome="answered" if keys else "not_in_graph")


def within(graph, start, hops):
    return set(nx.single_source_shortest_path_length(graph, start, hops)) - {start}


def ops(g):
    needs = g.along("DEPENDS_ON")
    radius = within(needs.reverse(), "kafka", 4)
    on_call = {"test": lambda shift: hours(shift["from"]) <= 0 < hours(shift["to"])}
    changes = g.into({"checkout", *within(needs, "checkout", 4)}, "TOUCHED")
    public = needs.subgraph(g.where(g, label="Service", tier=1))
    return {
        "What breaks if kafka goes down?": g.names(radius, total=len(radius)),
        "If redis fails, which services are affected?": g.names(within(needs.reverse(), "redis", 4)),
        "Who should I wake if kafka goes down?": g.names(
            g.into(g.into({"kafka", *radius}, "OWNS"), "ONCALL_FOR", **on_call)
        ),
        "What changed around checkout in the last 6 hours?": g.names(
            each for each in changes if hours(g.nodes[each]["at"]) >= -6
        ),
        "How does checkout depend on kafka?": {"path": nx.dijkstra_path(needs, "checkout", "kafka")},
        "Has payments had any outages?": g.names(g.into(["payments"], "AFFECTED")),
        "Who has worked on fraud-check?": g.names(g.into(["fraud-check"], "WORKED_ON")),
        "Which services does data-team own?": g.names(g.out(["data-team"], "OWNS")),
        "Which team owns profiles?": g.names(g.into(["profiles"], "OWNS")),
        "What depends on status-page?": g.gap(nx.ancestors(needs, "status-page")),
        "What breaks if rabbitmq goes down?": g.lacks("rabbitmq"),
        "What depends on vault?": g.names(within(public.reverse(), "vault", 4)),
        "What is the blast radius of zookeeper?": {
            "outcome": "answered" if "zookeeper" in public else "unknown_entity"
        },
        "Who has worked on ledger?": g.names(g.into(["ledger"], "WORKED_ON")),
        "Which people are members of web-team?": g.names(g.into(["web-team"], "MEMBER_OF")),
    }


def support(g):
    holds = g.along("OWNS", "CONTAINS")

    def parts(key):
        return nx.descendants(holds, key)

    def owners(keys):
        return g.where(set().union(*(nx.ancestors(holds, key) for key in keys)), label="Customer")

    recalled = owners(g.out(["RC-31"], "RECALLS"))
    products = g.where(nx.ancestors(holds, "thermal fuse"), label="Product")
    units = sum(holds.edges[edge]["units"] for edge in holds.in_edges(products))
    return {
        "Which known issues affect Harbour Cafe?": g.names(g.out(parts("Harbour Cafe"), "HAS_ISSUE")),
        "Does the Barista Mini have any known defects?": g.names(g.out(parts("Barista Mini"), "HAS_ISSUE")),
        "Which suppliers are behind the issues at Juniper Hotel?": g.names(
            g.out(g.out(parts("Juniper Hotel"), "HAS_ISSUE"), "TRACED_TO")
        ),
        "Which customers does recall RC-31 affect?": g.names(
            recalled, values={"products": len(products), "units": units}
        ),
        "Is anything that Orchard Diner owns under recall?": g.names(
            g.into(parts("Orchard Diner"), "RECALLS")
        ),
        "Who makes the parts in the Mill One?": g.names(g.into(parts("Mill One"), "SUPPLIES")),
        "Which recalls apply to Northgate Library?": g.gap(g.into(parts("Northgate Library"), "RECALLS")),
        "Which known issues affect Quayside Deli?": g.lacks("Quayside Deli"),
        "Which customers do we need to notify about RC-31?": g.names(g.where(recalled, region="north")),
        "Who supplies the parts of the Barista Pro?": g.names(g.into(parts("Barista Pro"), "SUPPLIES")),
        "Which products does Lantern Bakery own?": g.names(g.out(["Lantern Bakery"], "OWNS")),
    }


def compliance(g):
    def findings(controls, status="open"):
        return g.where(g.into(controls, "RAISED_AGAINST"), status=status)

    def controls(regulation):
        return g.into([regulation], "SATISFIES")

    card = findings(controls("PCI DSS"))
    severities = Counter(g.nodes[each]["severity"] for each in card)
    overdue = sum(hours(g.nodes[each]["due"]) < 0 for each in card)
    return {
        "Which business units and controls does GDPR cover?": g.names(
            g.out(["GDPR"], "APPLIES_TO") | controls("GDPR")
        ),
        "What are the open findings for PCI DSS?": g.names(
            card, values={"critical": severities["critical"], "high": severities["high"], "overdue": overdue}
        ),
        "Which findings are still open in Marketing?": g.names(findings(g.out(["Marketing"], "OPERATES"))),
        "Who must fix the findings under GDPR?": g.names(g.out(findings(controls("GDPR")), "ASSIGNED_TO")),
        "Which past findings are related to F-201?": g.names(
            findings(g.out(["F-201"], "RAISED_AGAINST"), "closed")
        ),
        "Are there regulations that no control satisfies?": g.names(
            each for each in g.where(g, label="Regulation") if not controls(each)
        ),
        "Which controls have no owner?": g.names(g.where(g, label="Control") - g.out(g, "OWNS")),
        "What are the open findings for DORA?": g.gap(findings(controls("DORA"))),
        "What is in scope for HIPAA?": g.lacks("HIPAA"),
        "What are the open findings for GDPR?": g.names(
            findings(controls("GDPR")) - g.where(g, severity="critical")
        ),
        "What are the open findings for SOX?": g.names(findings(controls("SOX"))),
        "Which controls does Treasury operate?": g.names(g.out(["Treasury"], "OPERATES")),
    }


def accounts(g):
    def open_tickets(account):
        return g.where(g.out([account], "RAISED"), status="open")

    def volume(first_day, last_day):
        orders = (g.nodes[key] for key in g.out(["acme"], "PLACED"))
        return sum(each["amount"] for each in orders if first_day < hours(each["placed"]) / DAY <= last_day)

    recent = g.along("ESCALATED_TO", test=lambda edge: hours(edge["at"]) >= -90 * DAY)
    health = {
        "open_tickets": len(open_tickets("acme")),
        "escalations_90d": len(recent.out_edges(g.out(["acme"], "RAISED"))),
        "order_volume": volume(-365, 0),
        "order_volume_previous": volume(-730, -365),
    }
    every, at_risk = g.where(g, label="Account"), g.where(g, label="Account", risk="high")
    return {
        "How healthy is Acme?": {"values": health},
        "Which tickets does Acme have open?": g.names(open_tickets("acme")),
        "Which accounts renew in the next 60 days?": g.names(
            each for each in every if 0 <= hours(g.nodes[each]["renewal"]) <= 60 * DAY
        ),
        "Which customers are likely to churn?": g.names(at_risk),
        "What themes run through our at-risk accounts?": g.names(g.out(g.out(at_risk, "RAISED"), "ABOUT")),
        "Which contacts work for Acme?": g.names(g.into(["acme"], "WORKS_FOR")),
        "How healthy is Umbrella?": g.lacks("Umbrella"),
        "Which accounts are at risk?": g.names(g.where(at_risk, customer="acme")),
        "Which orders does Ironbark Fasteners supply?": g.names(
            g.where(g.out(["ironbark"], "SUPPLIES"), customer="acme")
        ),
        "Which tickets does Initech have open?": g.names(open_tickets("initech")),
        "Which accounts are managed by Mina Park?": g.names(g.into(["Mina Park"], "MANAGED_BY")),
    }


def research(g):
    rests = g.along("DEPENDS_ON", "DERIVED_FROM")

    def resting(keys, graph=rests):
        return set().union(*(nx.ancestors(graph, key) for key in keys))

    def evidence(claim):
        return g.into([claim], "SUPPORTS") | g.into([claim], "CONTRADICTS") | g.out([claim], "DERIVED_FROM")

    published = rests.subgraph(set(g) - g.where(g, status="disputed") - g.where(g, status="proposed"))
    return {
        'Which entity is meant by "the shade study"?': g.names(
            key for key, aliases in g.nodes(data="aliases", default=()) if "the shade study" in aliases
        ),
        "What is the evidence for C-1?": g.names(evidence("C-1")),
        "Which accepted claims depend on the corrected dataset version?": g.names(
            g.where(resting(g.where(g, status="corrected")), status="accepted")
        ),
        "Which claims rest on canopymap-v1?": g.names(resting(["canopymap-v1"])),
        "Who wrote P-105?": g.names(g.into(["P-105"], "AUTHORED")),
        "Which papers cite P-101?": g.names(g.into(["P-101"], "CITES")),
        "Which claims rest on C-4?": g.gap(resting(["C-4"])),
        "What is the evidence for C-99?": g.lacks("C-99"),
        "Which claims rest on citytemp-v2?": g.names(resting(["citytemp-v2"], published)),
        "What is the evidence for C-3?": g.names(evidence("C-3")),
        "Which papers has Bo Zhang authored?": g.names(g.out(["Bo Zhang"], "AUTHORED")),
    }


def answers(pack):
    """What each question's `expect` should hold."""
    return globals()[pack](Demo.read(pack))
