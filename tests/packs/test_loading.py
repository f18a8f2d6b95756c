import subprocess
import sys
import textwrap
from datetime import UTC, datetime, timedelta

import pytest

import hopline
from hopline.core.errors import FileError
from hopline.graph.internals import runtime_of
from hopline.packs import load_pack
from hopline.packs.functions import BUNDLED_FOLDER, bundled_names
from tests.support.command import hopline as command
from tests.support.graphs import edge, in_memory, names, node

NOW = datetime.now(UTC)
NODES = [
    node("Account:acme", "Acme"),
    node("Account:idle", "Idle"),
    node("Team:acme-team", "Acme"),
    node("Ticket:t1", severity="low", opened=NOW - timedelta(hours=2)),
    node("Ticket:t2", severity="critical", opened=NOW - timedelta(days=3)),
    node("Ticket:t3", severity="high", opened=NOW - timedelta(days=40), note="$account"),
]
EDGES = [
    *(edge("Account:acme", f"Ticket:t{number}", "RAISED") for number in (1, 2, 3)),
    edge("Ticket:t2", "Team:acme-team", "ESCALATED_TO"),
]
PACK = """\
name: desk
vocabulary:
  labels:
    Ticket: {words: case, volatile: [severity]}
  scales:
    severity: [critical, high, low]
impact: [RAISED]
tools:
  tickets:
    description: An account's tickets.
    parameters:
      account: {type: entity, label: Account}
      window: {type: duration, default: 90d, max: 1y}
      level: {type: choice, options: {serious: [critical, high], minor: low}, default: null}
      depth: {type: integer, min: 1, max: 3, default: 1}
    plan:
      start: $account
      steps:
        - relation: RAISED
          max_hops: $depth
          where: {opened: {last: $window}, severity: $level}
      order_by: severity
      related: {teams: [ESCALATED_TO]}
    examples:
      - Which tickets has {account} raised?
    sentence: "{account} raised {total:ticket} in {window}: {names}."
    empty: The graph records no ticket for {account}.
"""


@pytest.fixture
def opened(tmp_path):
    graphs = []

    def open_with(text=PACK, *more, nodes=NODES, edges=EDGES, **options):
        (tmp_path / "desk.yaml").write_text(
            text + "".join(textwrap.indent(textwrap.dedent(each), "  ") for each in more)
        )
        graphs.append(in_memory(nodes, edges, pack=tmp_path / "desk.yaml", **options))
        return graphs[-1]

    yield open_with
    for graph in graphs:
        graph.close()


def test_a_plan_becomes_a_tool(opened):
    graph = opened()
    result = graph.call("tickets", account="Acme")
    assert [(row["name"], row["teams"]) for row in result.rows] == [("t2", ["Acme"]), ("t3", []), ("t1", [])]
    assert runtime_of(graph).toolbox().sentence(result) == "Acme raised 3 tickets in 90 days: t2, t3 and t1."
    assert names(graph.call("tickets", account="acme", level="Serious", window="1 week")) == ["t2"]
    assert names(graph.call("tickets", account="acme", level="minor")) == ["t1"]
    assert graph.call("tickets", account="acme", limit=1).reason == "row_limit"
    assert (
        graph.call("tickets", account="idle").message
        == "The graph records no ticket for Idle. That may be a gap in the graph."
    )
    assert graph.ask("Which tickets has Idle raised?").outcome == "not_in_graph"
    assert graph.call("impact", entity="t1").rows[0]["name"] == "Acme"
    pack = runtime_of(graph).toolbox().pack
    assert (pack.volatile, pack.labels["Ticket"].words, pack.offered[:2]) == (
        {"Ticket": ("severity",)},
        ("case",),
        ["tickets", "find"],
    )


@pytest.mark.parametrize(
    ("arguments", "outcome", "words"),
    [
        ({"depth": 4}, "refused", "from 1 to 3"),
        ({"window": "2y"}, "refused", "at most 1 year"),
        ({"window": "soon"}, "refused", "not a duration"),
        ({"level": "urgent"}, "refused", "'serious' or 'minor'"),
        ({"account": {"label": "Ticket"}}, "refused", "account"),
        ({"account": "t1"}, "unknown_entity", "No Account is called 't1'"),
    ],
)
def test_arguments_are_typed_and_bounded(opened, arguments, outcome, words):
    result = opened().call("tickets", **{"account": "acme"} | arguments)
    assert (result.outcome, words in result.message) == (outcome, True), result.message


def test_an_argument_is_only_ever_a_value(opened):
    tool = """
    noted:
      description: Tickets by note.
      parameters: {account: {type: entity, default: null}, text: {type: text}}
      plan: {start: $account, default_start: {label: Account}, steps: [{relation: RAISED, where: {note: $text}}]}
      sentence: "{text}: {names}"
    """
    graph = opened(PACK, tool)
    assert names(graph.call("noted", text="$account")) == ["t3"]
    assert graph.call("noted", text="{names}", account="Account:acme").outcome == "not_in_graph"


HEALTH = """
health:
  description: Figures.
  parameters: {account: {type: entity, label: Account}}
  limits: {nodes: 5}
  rows: worst
  plans:
    all:
      start: $account
      steps: [RAISED]
      aggregates: [{name: raised}, {name: oldest, op: max, of: days_since(opened)}]
    worst: {start: $account, steps: [RAISED], order_by: severity, limit: 2}
    team: {start: $account, steps: [RAISED, ESCALATED_TO], limit: 1, optional: true}
    levels: {start: $account, steps: [RAISED], group_by: severity, limit: 1}
  sentence: "{account}: {raised:ticket}, the oldest {oldest:day} old. See {names}."
"""


def test_several_plans_give_flat_values_under_one_node_budget(opened):
    graph = opened(PACK, HEALTH)
    result = graph.call("health", account="acme")
    assert result.values == {
        "entity": {"id": "Account:acme", "name": "Acme", "label": "Account"},
        "raised": 3,
        "oldest": 40,
        "team": "Acme",
        "levels": {"severity": "critical", "count": 1, "examples": ["t2"]},
    }
    assert not result.truncated
    assert (
        runtime_of(graph).toolbox().sentence(result)
        == "Acme: 3 tickets, the oldest 40 days old. See t2 and t3."
    )

    tighter = opened(PACK, HEALTH, config={"limits": {"nodes": 3}})
    result = tighter.call("health", account="acme")
    assert (result.reason, result.values["oldest"]) == ("node_limit", None)
    assert runtime_of(tighter).toolbox().sentence(result).startswith("Acme: at least 2 tickets")


def test_a_count_beside_an_empty_list_does_not_make_it_an_answer(opened):
    tool = """
    listing:
      description: Tickets and their number.
      parameters: {account: {type: entity, label: Account}}
      plans:
        some: {start: $account, steps: [RAISED]}
        all: {start: $account, steps: [RAISED], aggregates: count}
      empty: "{account} has {count:ticket} on record."
    """
    result = opened(PACK, tool).call("listing", account="idle")
    assert result.outcome == "not_in_graph"
    assert result.message == "Idle has 0 tickets on record. That may be a gap in the graph."


def test_a_tool_whose_data_is_missing_is_not_offered_and_says_why(opened):
    def offered(graph):
        return {tool.name for tool in runtime_of(graph).toolbox().offered()} & {"tickets", "health"}

    no_escalations = opened(PACK, HEALTH, edges=EDGES[:3])
    assert offered(no_escalations) == {"tickets", "health"}
    assert "no ESCALATED_TO relation" in no_escalations.call("health", account="acme").message

    no_tickets = opened(PACK, HEALTH, edges=EDGES[3:])
    assert offered(no_tickets) == set()
    assert (
        no_tickets.call("tickets", account="acme").message
        == "tickets needs data that the graph lacks: RAISED."
    )

    backwards = opened(PACK.replace("- relation: RAISED", "- relation: RAISED\n          direction: in"))
    assert "Use direction 'out'" in backwards.call("tickets", account="acme").message


def test_a_misspelt_property_is_pointed_out(opened):
    result = opened(PACK.replace("{opened:", "{opend:")).call("tickets", account="acme")
    assert "There is no property 'opend' on Ticket. Did you mean opened?" in result.message


def test_a_misspelt_relation_is_pointed_out(opened):
    result = opened(PACK.replace("relation: RAISED", "relation: RASED")).call("tickets", account="acme")
    assert result.message == "tickets needs data that the graph lacks: RASED. Did you mean RAISED?"


def test_the_sum_of_a_property_that_the_graph_lacks_is_not_zero(opened):
    graph = opened(PACK, HEALTH.replace("op: max, of: days_since(opened)", "op: sum, of: cost"))
    assert graph.call("health", account="acme").values["oldest"] is None


def test_a_registered_function(opened):
    @hopline.pack_function("test.degree")
    def degree(view, arguments):
        count = sum(view.reader.degrees(view.resolve(arguments.entity).node).values())
        return hopline.Result(values={"edges": count, "seconds": arguments.window.total_seconds()})

    tool = """
    degree:
      description: Counts edges.
      parameters: {entity: {type: entity}, window: {type: duration, default: 1m}}
      function: test.degree
      needs: [[RAISED, FILED]]
      sentence: "{entity} has {edges:edge}."
    """
    graph = opened(PACK, tool)
    result = graph.call("degree", entity="t2")
    assert (runtime_of(graph).toolbox().sentence(result), result.values["seconds"]) == ("t2 has 2 edges.", 60)
    assert "RAISED or FILED" in opened(PACK, tool, edges=EDGES[3:]).call("degree", entity="t2").message


def test_what_a_function_returns_is_checked(opened):
    hopline.pack_function("test.rows")(
        lambda view, given: hopline.Result(rows=[{"name": n} for n in given.some])
    )
    hopline.pack_function("test.plain")(lambda view, given: {"edges": 1})
    tools = """
    rows: {description: x, function: test.rows, parameters: {some: {type: entity, many: true}}}
    plain: {description: x, function: test.plain}
    """
    graph = opened(PACK, tools)
    assert (
        runtime_of(graph).toolbox().sentence(graph.call("rows", some='["t1", "t2"]'))
        == "Found 2 matches: t1 and t2."
    )
    with pytest.raises(hopline.HoplineError, match="Result, not dict"):
        graph.call("plain")


def test_fixed_cypher(opened):
    tool = """
    recent:
      description: Recent tickets.
      parameters:
        account: {type: entity, label: Account}
        window: {type: duration, default: 7d, max: 90d}
        level: {type: choice, options: {any: [low, high, critical], serious: [critical, high]}, default: any}
      cypher: >
        MATCH (a:Account {name: $account})-[:RAISED]->(t:Ticket)
        WHERE t.opened >= $window AND t.severity IN $level RETURN t.name AS name ORDER BY name
      sentence: "Lately, for {account}: {names}."
    """
    everything = {"nodes": [{}], "edges": [{"type": "RAISED"}], "tools": ["recent", "tickets"]}
    graph = opened(PACK, tool, config={"principals": {"guest": everything}})
    result = graph.call("recent", account="Acme")
    assert runtime_of(graph).toolbox().sentence(result) == "Lately, for Acme: t1 and t2."
    assert names(graph.call("recent", account="acme", window="60d", level="serious")) == ["t2", "t3"]
    assert graph.call("recent", account="acme", window="1y").outcome == "refused"
    assert names(graph.call("recent", account="acme", principal="guest")) == ["t1", "t2"]
    assert [row["teams"] for row in graph.call("tickets", account="acme", principal="guest").rows] == [
        [],
        [],
        [],
    ]


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("impact:", "impacts:", 7, "Did you mean impact?"),
        ("  tickets:", "  impact:", 9, "built-in tool"),
        ("  tickets:", "  my tickets:", 9, "can't name a tool"),
        ("type: entity", "type: node", 12, "should be 'entity'"),
        ("      account: {", "      limit: {type: text}\n      account: {", 12, "can't name a parameter"),
        (
            "      account: {",
            "      spare: {type: text, default: x}\n      account: {",
            12,
            "No plan uses $spare",
        ),
        ("label: Account}", "label: Account, default: null}", 17, "default_start"),
        ("default: 90d", "default: 2y", 13, "The default of window is wrong: it may be at most 1 year"),
        ("min: 1, max: 3, ", "", 15, "needs a min and a max"),
        ("min: 1, max: 3", "min: 5, max: 3", 15, "min is more than max"),
        ("max: 3", "max: 30", 20, "Tried $depth = 30"),
        ("$account", "account", 17, "as $account"),
        ("$account", "${account}", 17, "as $account"),
        ("{last: $window}", "{ge: now-$window}", 21, "as $window"),
        ("$account", "$acount", 17, "Did you mean account?"),
        ("- relation: RAISED", "- relaton: RAISED", 19, "Did you mean relation?"),
        ("- relation: RAISED", "- relation: RAISED\n          direction: up", 20, "'out', 'in' or 'both'"),
        ("{last:", "{lst:", 21, "Did you mean last"),
        ("{teams:", "{path:", 23, "Rows already have 'path'"),
        ("has {account} raised", "has {customer} raised", 25, "'customer' is no parameter"),
        ("has {account} raised", "are there", 25, "gives no {account}"),
        ("{names}", "{nams}", 26, "Did you mean names?"),
        ("    plan:", "    function: x\n    plan:", 9, "exactly one of"),
        ("    plan:", "    rows: x\n    plan:", 9, "rows names one of its plans"),
        ("tools:", "offer: [tickets, fnd]\ntools:", 8, "Did you mean find?"),
        ("tools:", "offer: [cypher]\ntools:", 8, "can't offer cypher"),
        ("tools:", "tools:\n  x: {description: y, function: os.getcwd}", 9, "No function is registered"),
        ("tools:", "tools:\n  x: {description: y, function: ops.nothing}", 9, "No function is registered"),
        ("tools:", "tools:\n  x: {description: y, cypher: 'MATCH (n) DELETE n'}", 9, "refused"),
        ("tools:", "tools:\n  x: {description: y, plan: {steps: [R]}}", 9, "start is missing"),
        ("      order_by", "     order_by", 22, "not valid YAML"),
    ],
)
def test_a_mistake_is_reported_with_its_line(tmp_path, old, new, line, words):
    assert old in PACK
    (tmp_path / "bad.yaml").write_text(PACK.replace(old, new, 1))
    with pytest.raises(FileError) as caught:
        load_pack(tmp_path / "bad.yaml")
    assert (caught.value.line, words in caught.value.cause) == (line, True), str(caught.value)


def test_a_pack_that_is_not_there(tmp_path):
    assert "Did you mean ops?" in command("tools", "-g", "demo:ops", "--pack", "opps", status=2).stderr
    assert (
        "gone.yaml" in command("tools", "-g", "demo:ops", "--pack", tmp_path / "gone.yaml", status=2).stderr
    )


@pytest.mark.parametrize("name", bundled_names())
def test_bundled_packs_pass_the_checks_that_loading_them_by_name_skips(name):
    checked = load_pack(BUNDLED_FOLDER / name / "pack.yaml")
    assert [tool.name for tool in checked.tools] == [tool.name for tool in load_pack(name).tools] != []


def test_loading_a_bundled_pack_imports_neither_its_functions_nor_the_executor():
    code = "import sys; from hopline.packs import load_pack; load_pack('ops'); print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "hopline.packs.tool_builder" in modules
    assert not {"hopline.packs.bundled.ops.tools", "hopline.traversal.plans.executor"} & set(modules)
