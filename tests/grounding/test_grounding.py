import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hopline.core.results import Step
from hopline.graph.internals import runtime_of
from hopline.grounding.check import check_reply
from tests.support import replies
from tests.support.graphs import edge, in_memory, node, store


def steps_of(toolbox, tool, **arguments):
    return [Step(tool=tool, arguments=arguments, result=toolbox.call(tool, arguments))]


@pytest.mark.parametrize("name", ["ops", "support", "compliance", "accounts", "research"])
def test_every_sentence_built_from_rows_passes(name):
    graph = replies.graph(name)
    toolbox = runtime_of(graph).toolbox()
    assert toolbox.pack.examples
    for question in toolbox.pack.examples:
        answer = graph.ask(question)
        if answer.steps:
            assert check_reply(answer.text, question, answer.steps, toolbox).reasons == (), answer.text


@pytest.mark.parametrize(
    "reply",
    ["cart and billing-api break.", "cart breaks. Billing is fine.", "cart breaks; ask zq about Vault9."],
)
def test_a_hidden_name_is_judged_like_one_that_does_not_exist(reply):
    seen = [node(name, open=True) for name in ("cart", "db")], [edge("cart", "db")]
    hidden = [node(name, open=False) for name in ("billing-api", "billing", "zq", "Vault9", "Proper Name")]
    guest = {"principals": {"guest": {"nodes": [{"where": {"open": True}}], "edges": [{}]}}}
    toolboxes = (
        runtime_of(in_memory(seen[0] + hidden, seen[1], config=guest)).toolbox("guest"),
        runtime_of(in_memory(*seen)).toolbox(),
    )
    restricted, pruned = (
        check_reply(reply, "?", steps_of(box, "impact", entity="db"), box) for box in toolboxes
    )
    assert restricted == pruned


@pytest.mark.parametrize(
    "name", ["C++ (legacy)", "Acme, Inc.", "決済サービス", "a_b_c", "__init__", "007", "St. Mary's", "A"]
)
def test_an_awkward_name_passes_only_where_a_result_holds_it(name):
    toolbox = runtime_of(
        in_memory([], [edge(name, "db"), edge("web-shop", "db"), edge("web-shop", "cache")])
    ).toolbox()
    reply = f"It is needed by `{name}` and web-shop."
    assert check_reply(reply, "?", steps_of(toolbox, "impact", entity="db"), toolbox).reasons == ()
    assert not check_reply(reply, "?", steps_of(toolbox, "impact", entity="cache"), toolbox).grounded


def test_the_check_is_the_same_on_every_engine(engine_url):
    with store(engine_url, [], [edge("cart", "cart-db"), edge("search", "index")]) as graph:
        toolbox = runtime_of(graph).toolbox()
        steps = steps_of(toolbox, "impact", entity="cart-db")
        assert check_reply("My search found cart. It's on-call's job.", "?", steps, toolbox).grounded
        assert check_reply("It breaks cart and search.", "?", steps, toolbox).reasons == (
            "No result holds 'search'.",
        )


PIECES = [
    "kafka",
    "checkout",
    "ghost-api",
    " depends on ",
    " and ",
    ", ",
    " → ",
    " via ",
    "**",
    "`",
    "|",
    "\n",
    "- ",
]
PIECES += [
    "12",
    "3.5",
    " which ",
    "(",
    ")",
    " by ",
    "\n|---|\n",
    "Two ",
    ". ",
    "-[OWNS]->",
    "[x](y)",
    "\U000f0000",
    "²",
    "٣",
]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=14).map("".join))
def test_no_reply_hides_an_invented_name_that_follows_it(reply):
    toolbox = runtime_of(replies.graph("ops")).toolbox()
    steps = steps_of(toolbox, "impact", entity="kafka")
    assert not check_reply(f"{reply}\n\ncheckout and risk-engine break.", "?", steps, toolbox).grounded
