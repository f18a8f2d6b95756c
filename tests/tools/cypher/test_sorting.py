"""Sorts and pages, which Ladybug's optimiser gets wrong when left to itself, against plain Python."""

import random

import pytest

from tests.support.graphs import edge, in_memory, node

CHAIN = "MATCH (u:User)-[:WROTE]->(r:Review)-[:ABOUT]->(s:Shop)"
TOP_SHOPS = "MATCH (s:Shop) WITH s ORDER BY s.sales DESC LIMIT 3"


@pytest.mark.parametrize(("seed", "size"), [(1, 8), (2, 8), (3, 100)])
def test_sorted_queries_give_what_they_say(seed, size):
    chance = random.Random(seed)
    sales = {f"s{n}": amount for n, amount in enumerate(chance.sample(range(1000), size))}
    stars = {f"r{n}": chance.randint(1, 5) for n in range(size)}
    wrote = sorted({(f"u{chance.randrange(size)}", chance.choice([*stars])) for _ in range(2 * size)})
    about = sorted({(chance.choice([*stars]), chance.choice([*sales])) for _ in range(2 * size)})
    nodes = [node(f"Shop:{shop}", sales=amount) for shop, amount in sales.items()]
    nodes += [node(f"Review:{review}", stars=given) for review, given in stars.items()]
    edges = [edge(f"User:{user}", f"Review:{review}", "WROTE") for user, review in wrote]
    edges += [edge(f"Review:{review}", f"Shop:{shop}", "ABOUT") for review, shop in about]

    chains = [(user, stars[review], shop) for user, review in wrote for of, shop in about if of == review]
    top = sorted(sales, key=sales.get, reverse=True)[:3]
    expected = {
        f"{CHAIN} RETURN u.name, r.stars, s.name ORDER BY r.stars": chains,
        f"{TOP_SHOPS} RETURN sum(s.sales), collect(s.name)": [(sum(map(sales.get, top)), top)],
        f"{TOP_SHOPS} MATCH (s)<--(r) RETURN count(r)": [(sum(shop in top for _, shop in about),)],
        f"{TOP_SHOPS} {CHAIN} WHERE r.stars = 5 RETURN u.name, r.stars, s.name": [
            (user, given, shop) for user, given, shop in chains if given == 5 and shop in top
        ],
    }
    with in_memory(nodes, edges) as graph:
        for query, rows in expected.items():
            result = graph.call("cypher", query=query, limit=1000)
            assert result.outcome != "refused", result.message
            assert sorted(tuple(row.values()) for row in result.rows) == sorted(rows), query
