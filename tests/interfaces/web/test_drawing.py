"""The rows, the drawing and the panel."""

import json
import random
import re
from dataclasses import replace
from itertools import combinations, pairwise
from urllib.parse import urlencode

import networkx as nx
import pytest
from playwright.sync_api import expect

from hopline.core.batches import Origin
from hopline.sources.vocabulary import KUBERNETES_SERVICE
from tests.support.graphs import edge, in_memory, node, source, store, write
from tests.support.page import KAFKA, ask, box, copied, link, press, row
from tests.support.serving import running

pytestmark = pytest.mark.xdist_group("browser")

pick = random.Random(1).random
LINKS = [(f"s{at}", f"s{int(at * pick() ** 3)}") for at in range(1, 700)]


def test_pointing_at_a_row_lights_its_path(page, demo):
    ask(page, demo, KAFKA)
    row(page, "checkout").hover()
    expect(page.locator(".node.lit")).to_have_text(["kafka", "fraud-check", "payments", "checkout"])
    expect(page.locator(".wire.lit")).to_have_count(3)
    page.mouse.move(0, 0)
    expect(page.locator(".node.lit")).to_have_count(0)


def test_a_node_shows_its_details_and_stale_memory_and_expands(page, tmp_path):
    nodes = [node("web", tier=1), node("db"), node("cache"), node("Team:shop")]
    edges = [edge("web", "db"), edge("Team:shop", "web", "OWNS")]
    graph = store(tmp_path / "store", nodes, [*edges, edge("web", "cache")])
    graph.call(
        "remember",
        entity="web",
        text="It needs the cache.",
        edges=[{"source": "web", "type": "DEPENDS_ON", "target": "cache"}],
    )
    write(graph, source([*nodes, *edges]))
    with running(graph) as url:
        ask(page, url, "What depends on db?")
        box(page, "web").click()
        expect(page.locator(".panel dd")).to_have_text(["shop", "1", "test"])
        expect(page.locator(".panel .memory")).to_have_text(re.compile(r"It needs the cache\.Stale"))
        press(page, "Expand")
        expect(page.locator(".node.extra")).to_have_text(["shop"])
        page.get_by_role("combobox").fill("Recall web")
        page.keyboard.press("Enter")
        expect(page.locator(".notice").last).to_contain_text("Stale memory")


@pytest.fixture(scope="module")
def hundreds():
    graph = in_memory([node(f"s{at}") for at in range(700)], [edge(*pair) for pair in LINKS])
    graph.call("remember", entity="s0", text="It restarts on Sundays.")
    with running(graph) as url:
        yield url


def test_hundreds_of_results_are_grouped_and_all_accounted_for(page, hundreds):
    distances = nx.single_source_shortest_path_length(nx.DiGraph(LINKS).reverse(), "s0", 4)
    ask(page, hundreds, "What breaks if s0 goes down?")
    expect(page.locator(".heading .count")).to_have_text(
        [str(list(distances.values()).count(hops)) for hops in range(1, 5)]
    )
    titles = page.locator(".node").all_text_contents()
    assert len(titles) < 60
    assert sum(int(title.split()[0]) if title.endswith(" more") else 1 for title in titles) == len(distances)
    places = page.locator(".node").evaluate_all(
        "nodes => nodes.map((n) => [n.offsetLeft, n.offsetTop, n.offsetHeight])"
    )
    assert not any(a[0] == b[0] and abs(a[1] - b[1]) < a[2] for a, b in combinations(places, 2))

    page.locator(".node.group").first.click()
    name = (member := page.locator(".members button").first).text_content()
    member.click()
    expect(box(page, name)).to_have_attribute("aria-pressed", "true")


def test_long_names_that_start_alike_can_be_told_apart_in_the_drawing(page):
    names = [f"org.example.platform.integration.testing.adapters.{end}" for end in ("tomcat", "jetty")]
    with running(in_memory(map(node, [*names, "core"]), [edge(name, "core") for name in names])) as url:
        ask(page, url, "What depends on core?")
        for name in names:
            ending = box(page, name).locator(".ending")
            expect(ending).to_have_text(name[-12:])
            expect(ending).to_be_in_viewport(ratio=0.99)


def test_a_ranking_has_bars_and_a_route_has_arrows(page, demo):
    def replay(tool, **arguments):
        page.goto(f"{demo}/#{urlencode({'calls': json.dumps([{'tool': tool, 'arguments': arguments}])})}")

    replay("rank", label="Service", limit=20)
    expect(page.locator(".listing th")).to_have_text(["name", "score"])
    widths = [bar.bounding_box()["width"] for bar in page.locator(".meter span").all()]
    assert widths == sorted(widths, reverse=True)
    assert widths[0] > widths[-1] > 0
    replay("path", source="analytics", target="kafka")
    expect(page.locator(".reply")).to_contain_text("analytics ─ depends on → kafka")


def test_a_phones_panel_leaves_its_node_in_sight(page, demo):
    page.set_viewport_size({"width": 390, "height": 844})
    ask(page, demo, KAFKA)
    box(page, "analytics").click()
    expect(page.locator(".panel")).to_contain_text("data-team")
    chosen = box(page, "analytics").bounding_box()
    assert 0 < chosen["y"] + chosen["height"] < page.locator(".panel").bounding_box()["y"]


def test_an_expansion_can_be_undone_and_is_not_counted(page, demo):
    ask(page, demo, KAFKA)
    counts, names = (
        page.locator(".rows .count").all_text_contents(),
        page.locator(".node").all_text_contents(),
    )
    box(page, "payments").click()
    for undo in ("Collapse", "Close"):
        press(page, "Expand")
        expect(page.locator(".node.extra").first).to_be_visible()
        expect(page.locator(".heading .count")).to_have_text(counts)
        press(page, undo)
        expect(page.locator(".node")).to_have_text(names)


def test_one_search_finds_a_service_among_hundreds_and_lights_its_path(page, hundreds):
    ask(page, hundreds, "What breaks if s0 goes down?")
    expect(page.locator(".answer")).to_contain_text("1 note")
    path = max(nx.single_source_shortest_path(nx.DiGraph(LINKS).reverse(), "s0", 4).values(), key=len)
    page.get_by_role("searchbox").fill(path[-1].upper())
    expect(page.locator(".node.lit")).to_have_text(path)
    expect(page.locator(".row strong").first).to_have_text(path[-1])
    page.get_by_role("searchbox").fill("nothing")
    expect(page.locator(".search")).to_contain_text("None found")


def beyond_the_frame(page):
    return page.locator(".drawing").evaluate(
        """(drawing) => [...drawing.querySelectorAll(".node, .wire, .heading")].filter((part) => {
          const [place, frame] = [part, drawing].map((each) => each.getBoundingClientRect());
          return place.left < frame.left || place.right > frame.right;
        }).map((part) => part.outerHTML)"""
    )


def test_nothing_runs_off_the_drawings_edge(page):
    chain = [f"a-service-with-a-long-name-number-{at}" for at in range(4)]
    edges = [edge(one, other) for other, one in pairwise(chain)]
    edges += [
        edge(end, chain[-1], "IS_REPLICATED_ACROSS_ZONES_FROM_THE_PRIMARY") for end in ("left", "right")
    ]
    edges += [edge("left", "right"), edge(chain[0], "left", "FEEDS")]
    with running(in_memory(map(node, [*chain, "left", "right"]), edges)) as url:
        relations = ["DEPENDS_ON", "IS_REPLICATED_ACROSS_ZONES_FROM_THE_PRIMARY"]
        walk = {"tool": "impact", "arguments": {"entity": chain[0], "relations": relations}}
        page.goto(link(url, calls=json.dumps([walk])))
        box(page, "left").click()
        press(page, "Expand")
        expect(page.locator(".wire.extra")).to_have_count(2)
        assert beyond_the_frame(page) == []


def test_wires_that_meet_at_one_box_share_a_caption(page):
    edges = [edge(name, "db") for name in ("left", "right", "other")]
    edges += [edge("web", "left", "READS"), edge("web", "right", "WRITES_TO")]
    with running(in_memory(map(node, ["db", "left", "right", "other", "web"]), edges)) as url:
        walks = [{"tool": "impact", "arguments": {"entity": "db", "relations": ["DEPENDS_ON", "READS"]}}]
        page.goto(link(url, calls=json.dumps(walks)))
        box(page, "web").click()
        press(page, "Expand")
        expect(page.locator(".wire text")).to_have_text(["reads, writes to"] * 2)


@pytest.mark.parametrize("width", [1280, 1000, 360])
def test_a_drawing_of_many_hops_fits_at_any_width(page, demo, width):
    page.set_viewport_size({"width": width, "height": 800})
    ask(page, demo, "Who should I wake for kafka?")
    expect(box(page, "Ben Lindqvist")).to_be_visible()
    assert beyond_the_frame(page) == []
    for address in ("noor@shop.example", "kavya@shop.example", "leo@shop.example"):
        expect(page.locator(".evidence")).to_contain_text(address)


def test_plumbing_that_is_no_hop_is_not_drawn_but_is_cited(page):
    nodes = [node("cart"), node("redis"), node(f"{KUBERNETES_SERVICE}:svc/redis")]
    edges = [
        edge("cart", f"{KUBERNETES_SERVICE}:svc/redis", inferred=True),
        edge(f"{KUBERNETES_SERVICE}:svc/redis", "redis"),
    ]
    with running(in_memory(nodes, edges, pack="ops")) as url:
        ask(page, url, "What breaks if redis goes down?")
        expect(page.locator(".node")).to_have_text(["redis", "cart"])
        row(page, "cart").click()
        expect(page.locator(".hops li")).to_contain_text(
            ["cart depends on svc/redis", "svc/redis depends on redis"]
        )


def test_a_phones_close_button_stays_in_reach(page, demo):
    page.set_viewport_size({"width": 390, "height": 600})
    ask(page, demo, KAFKA)
    box(page, "analytics").click()
    page.locator(".panel .link").last.scroll_into_view_if_needed()
    assert page.locator(".panel").evaluate("panel => panel.scrollTop") > 60
    expect(page.get_by_role("button", name="Close")).to_be_in_viewport(ratio=1)


def test_a_hop_shows_its_file_and_line_and_how_sure_it_is(page):
    edges = [
        replace(
            edge("cart", "redis", inferred=True, via="REDIS_ADDR"), origin=Origin("deploy/cart.yaml", 31)
        ),
        replace(edge("mail", "cart", asynchronous=True), origin=Origin("catalog.yaml", 7)),
    ]
    with running(in_memory(map(node, ["cart", "redis", "mail"]), edges)) as url:
        ask(page, url, "What depends on redis?")
        expect(row(page, "cart").locator(".path")).to_have_text("deploy/cart.yaml:31")
        expect(row(page, "mail").locator(".chain")).to_have_text("mail async → cart ⇢ redis")
        expect(page.locator(".wire.inferred")).to_have_count(1)
        expect(page.locator(".legend")).to_contain_text("inferred")
        row(page, "mail").click()
        expect(page.locator(".hops code")).to_have_text(["catalog.yaml:7", "deploy/cart.yaml:31"])
        expect(page.locator(".hops .via")).to_have_text("via REDIS_ADDR")
        expect(page.locator(".hops .tag")).to_have_text(["asynchronous", "inferred"])
        markdown = copied(page, "Copy as Markdown")
    assert "`mail (asynchronous) → cart (inferred) → redis`, from `catalog.yaml:7`" in markdown
