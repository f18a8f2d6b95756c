import pytest

from tests.support.demos import Demo
from tests.support.graphs import in_memory, node

DEMO = Demo("research")


@pytest.mark.parametrize(
    ("text", "resolved", "names"),
    [
        ("citytemp", "Dataset:CityTemp", ["CityTemp", "citytemp-v1", "citytemp-v2", "citytemp-v3"]),
        ("cts", "Dataset:CityTemp", ["CityTemp", "C-8"]),
        ("Shade Study", "Paper:P-101", ["P-101"]),
        ("What a tree is worth", "Paper:P-104", ["P-104"]),
        ("Reyes", None, ["Alma Reyes", "Carl Reyes"]),
        ("repay their cost", None, ["C-4"]),
    ],
)
def test_only_a_whole_name_alias_or_title_resolves(text, resolved, names):
    result = DEMO.graph.call("resolve_entity", text=text)
    assert (result.values["resolved"], [row["name"] for row in result.rows]) == (resolved, names)


def test_a_shared_alias_is_not_guessed_at_and_a_misspelling_gets_candidates():
    graph = in_memory(
        [node("Paper:a", aliases="x; the audit"), node("Claim:b", aliases=["Audit"])], pack="research"
    )
    assert graph.call("resolve_entity", text="audit").values["resolved"] is None
    assert graph.call("resolve_entity", text="audit", label="Paper").values["resolved"] == "Paper:a"
    misspelt = DEMO.graph.call("resolve_entity", text="CanopyMpa")
    assert (misspelt.outcome, misspelt.candidates[0].name) == ("unknown_entity", "CanopyMap")


@pytest.mark.parametrize("claim", DEMO.keys("Claim"))
def test_evidence_for_and_against(claim):
    result = DEMO.graph.call("get_claim_evidence", claim=claim)
    data = sorted(DEMO.targets(claim, "DERIVED_FROM"))
    expected = {
        "supported_by": DEMO.sources(claim, "SUPPORTS"),
        "contradicted_by": DEMO.sources(claim, "CONTRADICTS"),
        "derived_from": data,
        "corrected_data": [each for each in data if each == "citytemp-v2"],
    }
    assert {name: result.values[name] for name in expected} == expected
    assert {row["name"] for row in result.rows} == {each for names in expected.values() for each in names}


def test_claims_that_rest_on_corrected_data_directly_or_not():
    assert DEMO.names("find_dependencies", status="accepted") == ["C-1", "C-2", "C-3", "C-4"]
    assert DEMO.names("find_dependencies", entity="citytemp-v2") == ["C-1", "C-2", "C-3", "C-5", "C-4"]
    assert DEMO.names("find_dependencies", entity="HeatAdmissions") == ["C-3", "C-4"]
    assert DEMO.graph.call("find_dependencies", entity="C-4").outcome == "not_in_graph"
