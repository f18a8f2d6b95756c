from collections import Counter

import pytest

from tests.support.demos import Demo

DEMO = Demo("compliance")
WORST_FIRST = ["critical", "high", "medium", "low"]


@pytest.mark.parametrize(
    "scope", [*DEMO.keys("Regulation"), *DEMO.keys("BusinessUnit"), "access review", None]
)
def test_open_findings_and_who_must_fix_them(scope):
    controls = (
        [scope, *DEMO.sources(scope, "SATISFIES"), *DEMO.targets(scope, "OPERATES")]
        if scope
        else DEMO.keys("Control")
    )
    findings = [
        each
        for control in controls
        for each in DEMO.sources(control, "RAISED_AGAINST")
        if DEMO[each]["status"] == "open"
    ]
    findings.sort(key=lambda each: (WORST_FIRST.index(DEMO[each]["severity"]), DEMO[each]["due"]))
    result = DEMO.graph.call("open_findings", entity=scope)
    assert [row["name"] for row in result.rows] == findings
    assert +Counter({level: result.values[level] for level in WORST_FIRST}) == Counter(
        DEMO[each]["severity"] for each in findings
    )
    assert result.values["overdue"] == len({"F-201", "F-205"}.intersection(findings))
    assert DEMO.names("open_findings", entity=scope, severity="high") == [
        each for each in findings if DEMO[each]["severity"] == "high"
    ]

    fixers = DEMO.graph.call("who_must_fix", entity=scope)
    assert {row["name"] for row in fixers.rows} == {
        who for each in findings for who in DEMO.targets(each, "ASSIGNED_TO")
    }
    assert fixers.values["unassigned"] == [each for each in findings if not DEMO.targets(each, "ASSIGNED_TO")]


def test_a_regulation_with_no_finding_is_not_called_compliant():
    result = DEMO.graph.call("open_findings", entity="DORA")
    assert result.outcome == "not_in_graph"
    assert "gap in the graph" in result.message


def test_scope_history_and_gaps():
    scope = DEMO.graph.call("regulation_scope", regulation="SOX").values
    assert scope["business_units"] == ["Retail Banking", "Treasury"]
    assert scope["controls"] == ["access review", "change approval", "ledger reconciliation"]
    assert DEMO.names("related_findings", entity="F-201") == ["F-168", "F-151"]
    assert DEMO.names("related_findings", entity="F-168") == ["F-151"]
    assert DEMO.names("related_findings", entity="encryption at rest") == ["F-172"]
    assert DEMO.names("who_must_fix", entity="F-202") == ["Ravi Menon"]
    assert DEMO.names("open_findings", due_before="now") == ["F-201", "F-205"]
    assert DEMO.names("uncovered_regulations") == ["CCPA", "DORA"]
    assert DEMO.names("unowned_controls") == ["vendor review"]
