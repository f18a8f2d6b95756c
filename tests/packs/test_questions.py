"""Questions as people might put them, answered with no model. The rewordings are model-written."""

import pytest

import hopline
from hopline.graph.internals import runtime_of
from hopline.packs.bundled import BUNDLED
from tests.support.demos import Demo

# Each list starts with one of the pack's own examples. Every wording must give the same rows.
QUESTIONS = {
    "ops": {
        "blast_radius": [
            "What breaks if kafka goes down?",
            "If kafka dies, what goes with it?",
            "kafka is down, what's impacted?",
            "show me the blast radius for Kafka",
        ],
        "who_to_wake": [
            "Who should I wake if kafka goes down?",
            "kafka is on fire, who do we page?",
            "Who's on call for everything that needs kafka?",
            "Who gets paged when kafka breaks?",
        ],
        "recent_changes": [
            "What changed around checkout in the last 6 hours?",
            "Any deploys near checkout in the past six hours?",
            "What was shipped to checkout or its dependencies over the last 6h?",
        ],
        "change_impact": ["What does commit 28f4e9b put at risk?", "what could 28f4e9b break"],
        "path_between": [
            "How does checkout depend on kafka?",
            "Why does checkout rely on kafka?",
            "Show the dependency chain from checkout to kafka",
        ],
        "load_bearing": [
            "Which services are the most load-bearing?",
            "Which services does everything else rely on most?",
            "What has the biggest blast radius?",
        ],
        "past_incidents": [
            "What incidents has payments had?",
            "Has payments had outages before?",
            "List previous incidents involving payments",
        ],
        "who_knows": [
            "Who knows the most about fraud-check?",
            "Who are the experts on fraud-check?",
            "Who has committed the most to fraud check?",
        ],
        "common_cause": [
            "What is the common cause of checkout, notifications and search-indexer failing?",
            "checkout, notifications and search-indexer are all failing, what do they share?",
            "What could explain errors in search-indexer, checkout and notifications at once?",
        ],
        "single_points_of_failure": [
            "What are the single points of failure for checkout?",
            "Does checkout have a single point of failure?",
            "List checkout's SPOFs",
        ],
    },
    "support": {
        "known_issues": [
            "Which known issues affect Harbour Cafe?",
            "What defects could Harbour Cafe be hitting?",
            "Are there known problems with Harbour Cafe's machines?",
        ],
        "suppliers_at_fault": [
            "Which suppliers are behind the issues at Juniper Hotel?",
            "Which vendors are responsible for Juniper Hotel's problems?",
        ],
        "recall_impact": [
            "Which customers does recall RC-31 affect?",
            "Who is hit by RC-31?",
            "Which clients must be told about RC-31?",
        ],
        "recalls_for": [
            "Is anything that Orchard Diner owns under recall?",
            "Do any recalls cover Orchard Diner?",
        ],
        "part_suppliers": [
            "Who supplies the parts of the Barista Pro?",
            "Which suppliers make parts for Barista Pro?",
        ],
    },
    "compliance": {
        "regulation_scope": [
            "Which business units and controls does GDPR cover?",
            "What's the scope of GDPR?",
        ],
        "open_findings": [
            "What are the open findings for PCI DSS?",
            "Show outstanding PCI DSS findings by severity",
            "Which findings under pci-dss are unresolved?",
        ],
        "who_must_fix": [
            "Who must fix the findings under GDPR?",
            "Who needs to remediate our GDPR issues?",
        ],
        "related_findings": [
            "Which past findings are related to F-201?",
            "Have there been earlier findings like F-201?",
        ],
        "uncovered_regulations": [
            "Which regulations have no control?",
            "List regulations without any controls",
            "Which regulations aren't covered?",
        ],
        "unowned_controls": ["Which controls have no owner?", "Which controls does nobody own?"],
    },
    "accounts": {
        "get_account_health": [
            "How healthy is Acme?",
            "What's the health of the Acme account?",
            "How are things going with Acme?",
            "Is Acme a churn risk?",
        ],
        "open_tickets": ["Which tickets does Acme have open?", "Show Acme's unresolved tickets"],
        "upcoming_renewals": [
            "Which accounts renew in the next 60 days?",
            "Who is up for renewal in the next 60 days?",
        ],
        "at_risk_accounts": ["Which accounts are at risk?", "Which clients are likely to churn?"],
        "risk_themes": [
            "What themes run through our at-risk accounts?",
            "What are the common topics among accounts at risk?",
        ],
    },
    "research": {
        "resolve_entity": [
            'Which entity is meant by "the shade study"?',
            'What does "the shade study" refer to?',
        ],
        "get_claim_evidence": [
            "What is the evidence for C-1?",
            "What evidence backs C-1?",
            "Show the sources for and against claim C-1",
        ],
        "find_dependencies": [
            "Which accepted claims depend on the corrected dataset version?",
            "Which accepted findings rely on the corrected dataset?",
            "What accepted claims are built on citytemp-v2?",
        ],
    },
}
DEMOS = {name: Demo(name) for name in BUNDLED}


@pytest.mark.parametrize("name", BUNDLED)
def test_each_demo_brings_its_pack_and_answers_its_examples(name):
    with hopline.connect(f"demo:{name}") as graph:
        toolbox = runtime_of(graph).toolbox()
        needs_packages = {"who_ships"}  # No demo has any. See test_who_ships.py.
        assert {tool.name for tool in toolbox.offered()} >= set(toolbox.pack.offered) - needs_packages
        assert {tool.name for tool in toolbox.pack.tools} - needs_packages == QUESTIONS[name].keys()
        for question in toolbox.pack.examples:
            answer = graph.ask(question)
            assert answer.outcome == "answered", question
            assert answer.steps[-1].result.rows, question


@pytest.mark.parametrize(
    ("name", "tool", "example", "question"),
    [
        pytest.param(name, tool, wordings[0], question, id=question)
        for name, tools in QUESTIONS.items()
        for tool, wordings in tools.items()
        for question in wordings
    ],
)
def test_a_rewording_gets_the_same_answer(name, tool, example, question):
    expected, answer = (DEMOS[name].graph.ask(each) for each in (example, question))
    assert [step.tool for step in answer.steps][-1:] == [tool], answer.text
    assert [row["id"] for row in answer.steps[-1].result.rows] == [
        row["id"] for row in expected.steps[-1].result.rows
    ]
