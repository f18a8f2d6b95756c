"""Asking, completing and links, in a real browser."""

import json
import re
from urllib.parse import urlencode

import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import expect

import hopline
from tests.support.graphs import edge, in_memory, node
from tests.support.page import KAFKA, MARKUP, ask, box, copied, link, outcome, press, row, submit
from tests.support.serving import running

pytestmark = pytest.mark.xdist_group("browser")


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
    rows, address = page.locator(".row").all_text_contents(), copied(page, "Copy link")

    page.goto("about:blank")
    page.goto(address)
    expect(page.locator(".row")).to_have_text(rows)
    press(page, "Go one hop further")
    expect(row(page, "checkout")).to_be_visible()
    page.go_back()
    expect(page.locator(".depth output")).to_have_text("2")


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

    for _ in range(12):
        if not page.locator(".row:focus").count():
            page.keyboard.press("Tab")
    page.keyboard.press("ArrowDown")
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
    expect(page.locator(".answer > header .badge")).to_have_text("None recorded")
    expect(page.locator(".reply")).to_contain_text("gap in the graph")
    page.get_by_role("combobox").fill("What is the weather?")
    page.keyboard.press("Enter")
    expect(outcome(page)).to_have_text("Not answered")
    expect(page.locator(".reply p")).to_have_count(1)
    page.locator(".next button").first.click()
    expect(outcome(page)).to_have_text("Answered")
    expect(page.locator(".next button").first).to_be_visible()


def test_a_briefing_has_a_part_for_each_result(page, demo):
    ask(page, demo, "kafka is down")
    expect(page.locator(".reply .result")).to_have_count(3)
    expect(page.locator(".part")).to_contain_text([KAFKA, "wake", "changed"])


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


def test_files_that_are_read_together_are_all_named(page, tmp_path):
    files = [tmp_path / "my calls.csv", tmp_path / "more.csv"]
    for file in files:
        file.write_text("source,target\nweb,db\n")
    with running(hopline.connect(list(map(str, files)))) as url:
        page.goto(url)
        expect(page.locator("#context")).to_have_text("my calls.csv, more.csv")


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


def test_correcting_one_name_keeps_the_others(page, demo):
    ask(page, demo, "What breaks if redis and kafak go down?")
    page.locator(".candidates button", has_text="kafka").click()
    expect(page.locator(".node.origin")).to_have_text(["redis", "kafka"])
    expect(page.get_by_role("combobox")).to_have_value("What breaks if redis and kafka go down?")


def test_a_note_is_stored_only_by_asking_and_not_by_a_link_or_going_back(page):
    graph = in_memory(map(node, ["web", "kafka"]), [edge("web", "kafka")])
    with running(graph) as url:
        page.goto(link(url, q="Remember that kafka is safe"))
        expect(page.locator(".reply")).to_contain_text("Nothing was stored")
        assert graph.call("recall").rows == []
        press(page, "Ask")
        expect(outcome(page)).to_have_text("Answered")
        [note] = graph.call("recall").rows
        graph.call("forget", memory=note["id"])
        submit(page, "What depends on kafka?")
        expect(row(page, "web")).to_be_visible()
        page.go_back()
        expect(page.locator(".reply")).to_contain_text("Nothing was stored")
        assert graph.call("recall").rows == []


@pytest.mark.parametrize("width", [1280, 390])
def test_the_depth_control_stays_under_the_pointer(page, demo, width):
    page.set_viewport_size({"width": width, "height": 800})
    ask(page, demo, KAFKA)
    page.get_by_role("button", name="One hop fewer").hover()
    for depth in "321":
        page.mouse.down()
        page.mouse.up()
        expect(page.get_by_role("combobox")).to_have_value(re.compile(f"within {depth} hop"))
        expect(page.locator(".depth output")).to_have_text(depth)


def test_an_entity_that_nothing_needs_gets_next_steps(page, demo):
    ask(page, demo, "What breaks if storefront goes down?")
    expect(outcome(page)).to_have_text("None recorded")
    page.locator(".next button", has_text="storefront").first.click()
    expect(outcome(page)).to_have_text("Answered")


def test_another_depth_keeps_the_notes_and_shows_a_question_that_agrees(page):
    graph = in_memory(map(node, "abcd"), [edge("b", "a"), edge("c", "b"), edge("d", "c")])
    graph.call("remember", entity="a", text="It restarts on Sundays.")
    with running(graph) as url:
        ask(page, url, "What depends directly on a?")
        press(page, "One hop more")
        expect(page.locator(".row strong")).to_have_text(["b", "c"])
        expect(page.locator(".answer")).to_contain_text("1 note")
        question = page.get_by_role("combobox").input_value()
        assert "directly" not in question
        assert copied(page, "Copy as Markdown").startswith(f"**{question}**")
        ask(page, url, question)
        expect(page.locator(".row strong")).to_have_text(["b", "c"])


@pytest.fixture(scope="module")
def names():
    versions = [
        node(f"Package:commons-io@{each}", name="commons-io", version=each) for each in ("2.7", "2.11")
    ]
    nodes = [*versions, *map(node, ["kafka", "fraud-check", "web", "Person:Chen Wei"])]
    with running(in_memory(nodes, [edge("web", "Package:commons-io@2.7")])) as url:
        yield url


@pytest.mark.parametrize(
    ("before", "after", "completed"),
    [
        ("Who owns kaf", "k?", "Who owns kafka?"),
        ("Who owns fraud ch", "", "Who owns fraud-check "),
        ("Is Che", "n Wei on call?", "Is Chen Wei on call?"),
        ("🔥 chen w", " is out", "🔥 Chen Wei is out"),
    ],
)
def test_tab_completes_the_whole_name(page, names, before, after, completed):
    page.goto(names)
    page.get_by_role("combobox").fill(after)
    page.keyboard.press("Home")
    page.keyboard.insert_text(before)
    expect(page.get_by_role("option")).to_have_count(2 if before == "Is Che" else 1)
    page.keyboard.press("Tab")
    expect(page.get_by_role("combobox")).to_have_value(completed)


def test_namesakes_are_completed_by_their_versions(page, names):
    page.goto(names)
    page.get_by_role("combobox").fill("What depends on commons-io")
    expect(page.get_by_role("option")).to_contain_text(["commons-io@2.11", "commons-io@2.7"])
    page.get_by_role("option", name="2.7").click()
    page.keyboard.press("Enter")
    expect(row(page, "web")).to_be_visible()


def test_times_read_as_times_and_markdown_has_plain_arrows(page, demo):
    ask(page, demo, "What changed around checkout?")
    expect(row(page, "3d8e1aa")).to_contain_text("20 hours ago")
    expect(page.locator(".rows")).not_to_contain_text("minutes ago 1")
    page.goto(
        link(
            demo,
            calls=json.dumps(
                [
                    {
                        "tool": "path",
                        "arguments": {"source": "payments", "target": "kafka", "relations": "DEPENDS_ON"},
                    }
                ]
            ),
        )
    )
    expect(page.locator(".steps")).to_contain_text("path")
    markdown = copied(page, "Copy as Markdown")
    assert "payments → fraud-check → kafka" in markdown
    assert "]->" not in markdown
