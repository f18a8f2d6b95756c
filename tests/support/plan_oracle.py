"""What a plan means, worked out by listing every walk one by one. It shares no code with the executor."""

import operator
import random
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from statistics import fmean

from hopline.core.batches import Edge, Node
from tests.support.random_graphs import id_of

NOW = datetime.now(UTC)
LABELS, TYPES = ("A", "B"), ("R", "S")


def small_graph(seed):
    """Dense enough for diamonds, cycles, self-loops and parallel edges. Every triple and property occurs."""
    chance = random.Random(seed)

    def properties(always):
        values = {
            "n": chance.randint(-2, 4),
            "x": chance.randint(0, 40) / 8,
            "tag": chance.choice(["red", "green", "blue"]),
            # Half a day from any whole number of days, so that the time a test takes changes nothing.
            "at": NOW - timedelta(days=chance.randint(-3, 25), hours=12),
        }
        return {name: value for name, value in values.items() if always or chance.random() < 0.75}

    nodes = [
        Node(LABELS[at % 2], f"k{at}", f"name{chance.randrange(6)}", properties(at < 2)) for at in range(10)
    ]
    edges = [
        Edge(
            chance.choice(nodes[source::2]).end,
            kind,
            chance.choice(nodes[target::2]).end,
            properties(turn == 0),
        )
        for turn in range(2)
        for kind in TYPES
        for source in range(2)
        for target in range(2)
    ]
    again = [Edge(e.source, e.type, e.target, properties(False)) for e in chance.sample(edges, 3)]
    return nodes, edges + again


_WHERES = (
    {"n": {"ge": 1}},
    {"n": [0, 1, 2, 3]},
    {"tag": {"ne": "red"}},
    {"tag": {"contains": "E"}},
    {"x": {"exists": True}},
    {"at": {"last": "20d"}},
    {"at": {"le": "now-2d"}},
    {"n": {"lt": 3, "or_missing": True}},
)


_RANGES = ((1, 1), (1, 1), (0, 1), (0, 2), (1, 2), (1, 3), (2, 2), (2, 3))


def random_plan(chance, nodes):
    plan = {"start": _start(chance, nodes), "steps": _steps(chance, chance.choice([0, 1, 1, 2, 2, 3]))}
    for kind in ("union", "intersect", "subtract"):
        if chance.random() < 0.2:
            begin = {"start": _start(chance, nodes)} if kind == "union" or chance.random() < 0.5 else {}
            plan[kind] = [begin | {"steps": _steps(chance, chance.randint(1, 2))}]
    count = len(plan["steps"])
    places = [""] + ["edge."] * bool(count)
    if "union" not in plan:
        places += ["start.", *(f"s{at}.{edge}" for at in range(1, count + 1) for edge in ("", "edge."))]
    return (
        plan | _output(chance, places) | {"limit": chance.choice([2, 50]), "offset": chance.choice([0, 0, 1])}
    )


def _where(chance, odds, key="where"):
    return {key: chance.choice(_WHERES)} if chance.random() < odds else {}


def _start(chance, nodes):
    if chance.random() < 0.4:
        return {"label": chance.choice(LABELS), **_where(chance, 0.5)}
    return [id_of(node) for node in chance.sample(nodes, chance.randint(1, 3))]


def _steps(chance, count):
    ranges = [chance.choice(_RANGES) for _ in range(count)]
    if sum(most for _, most in ranges) > 5:
        return _steps(chance, count)
    return [
        {
            "relation": chance.choice([["R"], ["S"], ["R", "S"]]),
            "direction": chance.choice(["out", "in", "out", "in", "both"]),
            "min_hops": fewest,
            "max_hops": most,
            "name": f"s{at}",
            **({"label": chance.choice(LABELS)} if chance.random() < 0.25 else {}),
            **_where(chance, 0.25),
            **_where(chance, 0.25, "edge_where"),
        }
        for at, (fewest, most) in enumerate(ranges, 1)
    ]


def _output(chance, places):
    def field(*names):
        return chance.choice(places) + chance.choice(names)

    def aggregate(name):
        op = chance.choice(["count", "count", "count_distinct", "sum", "min", "max", "mean"])
        of = field("n", "x", "tag") if op in ("min", "max", "count_distinct") else field("n", "x")
        if op == "count" and chance.random() < 0.7:
            of = chance.choice(places).rstrip(".") or "end"
        elif chance.random() < 0.2:
            of = f"days_since({field('at')})"
        period = {"period": "10d", "dated_by": "at"} if chance.random() < 0.15 else {}
        return {"name": name, "op": op, "of": of, **_where(chance, 0.25), **period}

    output = {}
    if chance.random() < 0.7:
        output["aggregates"] = [aggregate("a"), aggregate("b")]
        if chance.random() < 0.6:
            nodes_at = [place.rstrip(".") or "end" for place in places if "edge" not in place]
            output["group_by"] = chance.choice([field("tag", "n"), chance.choice(nodes_at)])
    if chance.random() < 0.5:
        output["properties"] = [f"{field('n', 'tag')} as shown"]
    if chance.random() < 0.5:
        by = "a" if "group_by" in output and chance.random() < 0.5 else field("n", "tag", "x")
        output["order_by"] = [chance.choice(["", "-"]) + by]
    return output


def _holds(where, has):
    def test(op, wanted, value):
        if op == "last":
            return NOW - timedelta(days=int(wanted[:-1])) <= value <= NOW
        if op == "contains":
            return wanted.lower() in value
        return getattr(operator, op)(value, NOW - timedelta(days=2) if wanted == "now-2d" else wanted)

    for name, tests in (where or {}).items():
        value = has.get(name)
        if isinstance(tests, list):
            passed = value in tests
        elif "exists" in tests:
            passed = value is not None
        elif value is None:
            passed = "or_missing" in tests
        else:
            passed = all(test(op, wanted, value) for op, wanted in tests.items() if op != "or_missing")
        if not passed:
            return False
    return True


class Oracle:
    """A walk is `(hops, {place: item})`, where a node is its id and an edge its position in the list."""

    def __init__(self, nodes, edges):
        self.nodes, self.edges = {id_of(node): node for node in nodes}, edges
        self.has = {name: node.properties for name, node in self.nodes.items()}
        self.has |= {at: edge.properties for at, edge in enumerate(edges)}

    def _hops(self, node, step):
        for at, edge in enumerate(self.edges):
            if edge.type in step["relation"] and _holds(step.get("edge_where"), edge.properties):
                if id_of(edge.source) == node and step["direction"] != "in":
                    yield at, id_of(edge.target)
                if id_of(edge.target) == node and step["direction"] != "out":
                    yield at, id_of(edge.source)

    def _fits(self, node, part):
        return part.get("label") in (None, self.nodes[node].label) and _holds(
            part.get("where"), self.has[node]
        )

    def walks(self, branch, given=None):
        start = branch.get("start", given)
        starts = (
            [node for node in self.nodes if self._fits(node, start)] if isinstance(start, dict) else start
        )
        walks = [(0, {"start": node, "end": node}) for node in starts]
        for step in branch["steps"]:
            is_from_one = (
                step is branch["steps"][0] and isinstance(branch.get("start"), list) and len(start) == 1
            )
            barred = start[0] if is_from_one and step["min_hops"] and step["max_hops"] > 1 else None
            longer = []
            for hops, places in walks:
                heads = [(None, places["end"])]
                for count in range(step["max_hops"] + 1):
                    for edge, node in heads if count >= step["min_hops"] else ():
                        if self._fits(node, step) and node != barred:
                            here = {
                                "end": node,
                                "edge": edge,
                                step["name"]: node,
                                f"{step['name']}.edge": edge,
                            }
                            longer.append((hops + count, places | here))
                    heads = {hop for _, node in heads for hop in self._hops(node, step)}
            walks = list({(hops, *places.items()): (hops, places) for hops, places in longer}.values())
        return walks

    def matching(self, plan):
        """The walks that end on a match, and the fewest hops to each match."""
        walks = [walk for branch in (plan, *plan.get("union", ())) for walk in self.walks(branch)]
        met = {}
        for kind in ("intersect", "subtract"):
            for branch in plan.get(kind, ()):
                theirs = self.walks(branch, list(self.nodes))
                met[kind] = _fewest(theirs, "end" if "start" in branch else "start")
                walks = [walk for walk in walks if (walk[1]["end"] in met[kind]) == (kind == "intersect")]
        if "intersect" in plan and not plan["steps"] and "union" not in plan:
            walks = [(met["intersect"][places["end"]], places) for _, places in walks]
        return walks

    def read(self, field, walks, where=None, days=None):
        """One value for each distinct node or edge at the field's place."""
        is_age = field.startswith("days_since(")
        place, _, name = field.removeprefix("days_since(").rstrip(")").rpartition(".")
        if name not in ("n", "x", "tag", "at"):
            place, name = field, None
        items = {places.get(place or "end") for _, places in walks} - {None}
        items = [item for item in items if _holds(where, self.has[item])]
        if days:
            dated = [item for item in items if "at" in self.has[item]]
            items = [item for item in dated if days[0] <= (NOW - self.has[item]["at"]).days < days[1]]
        values = items if name is None else [self.has[item][name] for item in items if name in self.has[item]]
        return [(NOW - value).days for value in values] if is_age else values

    def figures(self, plan, walks):
        def figure(aggregate, days=None):
            values = self.read(aggregate["of"], walks, aggregate.get("where"), days)
            if aggregate["op"] == "count_distinct":
                return len(set(values))
            total = {"count": len, "sum": sum, "min": min, "max": max, "mean": fmean}[aggregate["op"]]
            return total(values) if values or aggregate["op"] in ("count", "sum") else None

        found = {}
        for aggregate in plan.get("aggregates", ()):
            name = aggregate["name"]
            if "period" not in aggregate:
                found[name] = figure(aggregate)
                continue
            now, before = figure(aggregate, (0, 10)), figure(aggregate, (10, 20))
            comparable = before and now is not None and not isinstance(now, str)
            change = 100 * (now - before) / abs(before) if comparable else None
            found |= {name: now, f"{name}_previous": before, f"{name}_change_pct": change}
        return found

    def rows(self, plan):
        """Every row in order, without its path, and the figures for the whole match."""
        walks, by = self.matching(plan), plan.get("group_by", "end")
        place, _, name = by.rpartition(".")
        by_value = name in ("n", "tag")
        groups = defaultdict(list)
        for walk in walks:
            if (item := walk[1].get((place or "end") if by_value else by)) is not None:
                groups[self.has[item].get(name) if by_value else item].append(walk)
        if by == "start" and plan["steps"]:
            for walk in self.walks(plan | {"steps": []}):
                groups.setdefault(walk[1]["start"], [(0, {"start": walk[1]["start"]})])
        rows = []
        for key in sorted(groups, key=lambda key: (key is None, key)):
            row = (
                {by: key}
                if by_value
                else {"id": key, "name": self.nodes[key].name, "hops": self._hops_to(plan, by, key, walks)}
            )
            row |= self.figures(plan, groups[key]) if "group_by" in plan else {}
            for field in plan.get("properties", ()):
                name = field.split()[0]
                values = sorted(set(self.read(name, groups[key])), reverse=self._is_descending(plan, name))
                row["shown"] = values if len(values) > 1 else next(iter(values), None)
            rows.append((row, groups[key]))
        if not by_value:
            rows.sort(key=lambda each: (each[0]["hops"], each[0]["name"]))
        for ordering in plan.get("order_by", ()):
            rows = self._ordered(rows, ordering.lstrip("-"), ordering.startswith("-"))
        return [row for row, _ in rows], self.figures(plan, walks)

    def joint_rows(self, plan):
        """For a plan that groups by two fields: the figures of each pair of values."""
        groups = defaultdict(list)
        for walk in self.matching(plan):
            parts = [field.rpartition(".") for field in plan["group_by"]]
            items = [walk[1].get(place or "end") for place, _, _ in parts]
            if None not in items:
                key = tuple(self.has[item].get(name) for item, (_, _, name) in zip(items, parts, strict=True))
                groups[key].append(walk)
        return {key: self.figures(plan, walks) for key, walks in groups.items()}

    def _is_descending(self, plan, field):
        last = f"s{len(plan['steps'])}." if plan["steps"] else "start."
        return any(by.replace(last, "") == "-" + field.replace(last, "") for by in plan.get("order_by", ()))

    def _hops_to(self, plan, place, node, walks):
        names = ["start", *(step["name"] for step in plan["steps"])]
        if place in ("end", names[-1]):
            return _fewest(walks, "end")[node]
        return _fewest(self.walks(plan | {"steps": plan["steps"][: names.index(place)]}), "end")[node]

    def _ordered(self, rows, by, descending):
        def key(each):
            values = [each[0]["a"]] if by == "a" else self.read(by, each[1])
            return (max if descending else min)(values, default=None) if values != [None] else None

        known = sorted((each for each in rows if key(each) is not None), key=key, reverse=descending)
        return known + [each for each in rows if key(each) is None]


def _fewest(walks, place):
    fewest = {}
    for hops, places in walks:
        fewest[places[place]] = min(hops, fewest.get(places[place], hops))
    return fewest
