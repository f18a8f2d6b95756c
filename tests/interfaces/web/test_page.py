"""The page in a real browser."""

import json
import random
import re
import threading
from itertools import combinations
from urllib.parse import urlencode

import networkx as nx
import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import expect

import hopline
from tests.support.agent import Script, call
from tests.support.graphs import edge, in_memory, node, source, store, write
from tests.support.serving import running, tokens, with_model

pytestmark = pytest.mark.xdist_group("browser")

KAFKA = "What breaks if kafka goes down?"
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def demo():
    with running(hopline.connect("demo:ops")) as url:
        yield url


def ask(page, url, question):
    page.goto(url)
    page.get_by_role("combobox").fill(question)
    page.keyboard.press("Enter")
    expect(page.locator(".answer, .failed")).to_be_visible()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def row(page, name):
    return page.locator(".row").filter(has=page.locator("strong").get_by_text(name, exact=True))


def box(page, name):
    return page.locator(".node").filter(has=page.get_by_text(name, exact=True))


def copied(page, what):
    press(page, what)
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    return page.evaluate("navigator.clipboard.readText()")


def test_an_example_is_answered_with_rows_a_drawing_and_a_trace(page, demo):
    page.goto(demo)
    press(page, KAFKA)
    expect(page.locator(".answer > header .badge")).to_have_text("Answered")
    expect(row(page, "checkout").locator(".chain")).to_have_text("checkout → payments → fraud-check → kafka")
    lefts = [box(page, name).bounding_box()["x"] for name in ("kafka", "fraud-check", "payments", "checkout")]
    assert lefts == sorted(set(lefts))
    assert box(page, "analytics").bounding_box()["x"] == lefts[1]
    expect(page.locator(".steps li")).to_have_text(re.compile(r"blast_radius entity=kafka.*12 rows.* m?s"))


def test_depth_reruns_the_question_and_a_link_reproduces_it(page, demo):
    ask(page, demo, KAFKA)
    for depth in "32":
        press(page, "One hop fewer")
        expect(page.locator(".depth output")).to_have_text(depth)
    expect(row(page, "checkout")).to_have_count(0)
    expect(page.locator(".notice")).to_contain_text("More lies beyond 2 hops")
    rows, link = page.locator(".row").all_text_contents(), copied(page, "Copy link")

    page.goto("about:blank")
    page.goto(link)
    expect(page.locator(".row")).to_have_text(rows)
    press(page, "Go one hop further")
    expect(row(page, "checkout")).to_be_visible()
    page.go_back()
    expect(page.locator(".depth output")).to_have_text("2")


def test_pointing_at_a_row_lights_its_path(page, demo):
    ask(page, demo, KAFKA)
    row(page, "checkout").hover()
    expect(page.locator(".node.lit")).to_have_text(["kafka", "fraud-check", "payments", "checkout"])
    expect(page.locator(".wire.lit")).to_have_count(3)
    page.mouse.move(0, 0)
    expect(page.locator(".node.lit")).to_have_count(0)


def test_it_all_works_from_the_keyboard(page, demo):
    page.goto(f"{demo}/#{urlencode({'q': 'Tell me about redis'})}")
    expect(page.locator(".answer")).to_be_visible()
    page.keyboard.press("/")
    page.keyboard.type("What breaks if kaf")
    expect(page.get_by_role("option")).to_have_text(["kafkaService", "Amara OkaforPerson"])
    for key in ("ArrowDown", "Enter"):
        page.keyboard.press(key)
    page.keyboard.type("goes down?\n")
    expect(page.get_by_role("combobox")).to_have_value(KAFKA)
    expect(row(page, "analytics")).to_be_visible()

    for key in ("Tab", "Tab", "Tab", "Tab", "ArrowDown"):
        page.keyboard.press(key)
    expect(page.locator(".node.lit")).to_have_text(["kafka", "fraud-check"])
    box(page, "payments").press("Enter")
    expect(page.locator(".panel")).to_be_focused()
    page.keyboard.press("Escape")
    expect(box(page, "payments")).to_be_focused()


def test_an_unknown_name_offers_candidates(page, demo):
    ask(page, demo, "What breaks if kafak goes down?")
    expect(page.locator(".answer > header .badge")).to_have_text("Unknown name")
    page.locator(".candidates button", has_text="kafka").click()
    expect(row(page, "checkout")).to_be_visible()
    expect(page.get_by_role("combobox")).to_have_value(KAFKA)


def test_an_empty_result_is_a_gap_and_a_strange_question_gets_examples(page, demo):
    ask(page, demo, "What breaks if status-page goes down?")
    expect(page.locator(".answer > header .badge")).to_have_text("Not in the graph")
    expect(page.locator(".reply")).to_contain_text("gap in the graph")
    page.get_by_role("combobox").fill("What is the weather?")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name=KAFKA)).to_be_visible()
    expect(page.locator(".reply")).to_have_text(re.compile(r"^[^:]*\.$"))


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


def test_a_proposal_is_accepted_and_becomes_a_fact(page, tmp_path):
    graph = store(tmp_path / "store", map(node, ["web", "db", "cache"]), [edge("web", "db")])
    for subject in ("web", "db"):
        graph.call(
            "propose_assertion", subject=subject, relation="DEPENDS_ON", object="cache", evidence=MARKUP
        )
    with running(graph) as url:
        page.goto(url)
        page.get_by_role("link", name="Review 2").click()
        expect(page.locator("blockquote")).to_have_text([MARKUP, MARKUP])
        page.get_by_role("button", name="Accept").first.click()
        expect(page.locator(".proposal")).to_have_count(1)
        press(page, "Reject")
        expect(page.get_by_text("Nothing is waiting")).to_be_visible()
        assert [each["name"] for each in graph.call("impact", entity="cache").rows] == ["web"]


def test_graph_text_stays_text_on_the_page_and_in_markdown(page):
    odd = "[x](javascript:1) `a` @channel *b*"
    nodes = [node("a", name=MARKUP, note=MARKUP), node("b", name=odd), node("db")]
    with running(in_memory(nodes, [edge("a", "db", MARKUP), edge("b", "a", MARKUP)])) as url:
        ask(page, url, "What depends on db?")
        expect(row(page, MARKUP)).to_be_visible()
        markdown = copied(page, "Copy as Markdown")
        box(page, MARKUP).click()
        expect(page.locator(".panel dd").nth(1)).to_have_text(MARKUP)
        page.get_by_role("combobox").fill("img")
        expect(page.get_by_role("option")).to_contain_text([MARKUP])
        expect(page.locator("main img")).to_have_count(0)
        page.get_by_role("link", name="Overview").click()
        expect(page.locator(".ranking")).to_contain_text(MARKUP)
        expect(page.get_by_role("cell", name=MARKUP)).to_be_visible()
        expect(page.locator("main img")).to_have_count(0)
        assert "TrustedHTML" in page.evaluate(
            "() => { try { document.body.innerHTML = 'x' } catch (e) { return e.message } }"
        )

    parts = [part for block in MarkdownIt().parse(markdown) for part in block.children or ()]
    assert [part.type for part in parts if part.type in ("html_inline", "image", "link_open", "em_open")] == [
        "link_open"
    ]
    assert {MARKUP, odd} <= {part.content for part in parts if part.type == "code_inline"}
    assert not any("@channel" in part.content for part in parts if part.type == "text")


def test_hundreds_of_results_are_grouped_and_all_accounted_for(page):
    pick = random.Random(1).random
    links = [(f"s{at}", f"s{int(at * pick() ** 3)}") for at in range(1, 700)]
    distances = nx.single_source_shortest_path_length(nx.DiGraph(links).reverse(), "s0", 4)
    with running(in_memory([node(f"s{at}") for at in range(700)], [edge(*link) for link in links])) as url:
        ask(page, url, "What breaks if s0 goes down?")
        expect(page.locator(".heading .count")).to_have_text(
            [str(list(distances.values()).count(hops)) for hops in range(1, 5)]
        )
        titles = page.locator(".node").all_text_contents()
        assert len(titles) < 60
        assert sum(int(title.split()[0]) if title.endswith(" more") else 1 for title in titles) == len(
            distances
        )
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


def test_files_that_are_read_together_are_all_named(page, tmp_path):
    files = [tmp_path / "my calls.csv", tmp_path / "more.csv"]
    for file in files:
        file.write_text("source,target\nweb,db\n")
    with running(hopline.connect(list(map(str, files)))) as url:
        page.goto(url)
        expect(page.locator("#context")).to_have_text("my calls.csv, more.csv")


def test_a_phones_panel_leaves_its_node_in_sight(page, demo):
    page.set_viewport_size({"width": 390, "height": 844})
    ask(page, demo, KAFKA)
    box(page, "analytics").click()
    expect(page.locator(".panel")).to_contain_text("data-team")
    chosen = box(page, "analytics").bounding_box()
    assert 0 < chosen["y"] + chosen["height"] < page.locator(".panel").bounding_box()["y"]


def test_a_replaced_reply_is_said_and_a_link_needs_no_model(page):
    model = Script(call("blast_radius", entity="kafka"), "billing-api depends on kafka.")
    with running(with_model("demo:ops", model)) as url:
        ask(page, url, KAFKA)
        expect(page.locator(".notice")).to_contain_text("The model's reply was replaced.")
        expect(page.locator("main")).not_to_contain_text("billing-api")
        requests = len(model.requests)
        for link in (page.url, f"{url}/#{urlencode({'q': KAFKA})}"):
            page.goto("about:blank")
            page.goto(link)
            expect(row(page, "checkout")).to_be_visible()
        assert len(model.requests) == requests


def test_a_failure_says_why_and_offers_a_way_on(page):
    with running(with_model("demo:ops", Script(RuntimeError("out of credit")))) as url:
        ask(page, url, KAFKA)
        expect(page.get_by_role("alert")).to_contain_text("out of credit")
        press(page, "Ask without the model")
        expect(row(page, "checkout")).to_be_visible()
        page.context.set_offline(True)
        press(page, "One hop more")
        expect(page.get_by_role("alert")).to_contain_text("can't be reached")


def test_steps_show_while_a_model_works_and_it_can_be_stopped(page):
    may_reply = threading.Event()
    model = Script(call("blast_radius", entity="kafka"), lambda: may_reply.wait(60) and "Too late.")
    with running(with_model("demo:ops", model)) as url:
        page.goto(url)
        press(page, KAFKA)
        expect(page.locator(".waiting .steps li")).to_contain_text("blast_radius")
        press(page, "Stop")
        expect(page.get_by_role("button", name="Ask again")).to_be_visible()
        may_reply.set()


def test_a_token_signs_in_and_live_values_are_marked(page):
    config = {
        "principals": {"staff": {"nodes": [{}], "edges": [{}]}},
        "tokens": tokens(staff={"principal": "staff"}),
    }
    with running(hopline.connect("demo:accounts", config=config)) as url:
        page.goto(f"{url}/#{urlencode({'q': 'How is acme doing?'})}")
        page.get_by_label("Token").fill("hl_wrong")
        press(page, "Sign in")
        expect(page.get_by_role("alert")).to_have_text("That token isn't known.")
        page.get_by_label("Token").fill("hl_staff")
        press(page, "Sign in")
        expect(page.locator(".notice")).to_contain_text(["T-120 is now resolved", "Unverified"])
        expect(page.get_by_role("link", name="Review")).to_have_count(0)


def test_a_phone_needs_no_sideways_scroll_and_the_theme_is_kept(page, demo):
    page.set_viewport_size({"width": 360, "height": 740})
    page.emulate_media(color_scheme="dark")
    for place, shown in (
        ("q=Who should I wake for kafka?", ".node"),
        ("overview", "table"),
        ("", ".suggestions button"),
    ):
        page.goto(f"{demo}/#{place}")
        expect(page.locator(shown).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 360

    def brightness():
        return int(re.findall(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))[0])

    assert brightness() < 50
    press(page, "Switch to the light theme")
    page.reload()
    assert brightness() > 200
