import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hopline.core.results import Result, Step
from hopline.graph.internals import runtime_of
from hopline.grounding.check import check_reply
from tests.support.graphs import edge, in_memory

TOOLBOX = runtime_of(in_memory([], [edge("web", "db")])).toolbox()
NAMES = ["alder", "birch-api", "Cedar Hill", "決済", "elm_tree"]


def checked(reply, sizes, **fields):
    rows = [{"name": name, "size": size} for name, size in zip(NAMES, sizes, strict=False)]
    step = Step(tool="cypher", arguments={}, result=Result(**{"rows": rows, "total": len(rows)} | fields))
    return check_reply(reply, "?", [step], TOOLBOX)


@settings(max_examples=120, derandomize=True, deadline=None)
@given(
    st.lists(st.integers(20, 9_999), min_size=2, max_size=5, unique=True),
    st.data(),
    st.sampled_from(["{} has {}.", "{}: {}", "{} hat {} davon.", "- **{}** ({})", "{}は{}です。"]),
)
def test_a_rendered_statement_cannot_differ_from_the_results(sizes, data, wording):
    """Whichever name and value it refers to, it is either true or not called rendered."""
    named, valued = (data.draw(st.integers(0, len(sizes) - 1)) for _ in range(2))
    verdict = checked(
        wording.format(f"{{{{r1.rows[{named}].name}}}}", f"{{{{r1.rows[{valued}].size}}}}"), sizes
    )
    assert verdict.grounded == (named == valued)
    if verdict.grounded:
        [statement] = verdict.statements
        assert (statement.text, statement.status) == (wording.format(NAMES[named], sizes[named]), "rendered")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 999), min_size=2, max_size=5))
def test_arithmetic_and_tables_are_those_of_the_rows(sizes):
    reply = "{{sum(r1.rows.size)}}\n\n{{r1.rows[0].size - min(r1.rows.size)}}\n\n{{table(r1.rows)}}"
    verdict = checked(reply, sizes)
    total, difference, _, *rows = (each.text for each in verdict.statements)
    assert (total, difference) == (str(sum(sizes)), str(sizes[0] - min(sizes)))
    assert rows == [f"| {name} | {size} |" for name, size in zip(NAMES, sizes, strict=False)]
    assert {each.status for each in verdict.statements} == {"rendered"}


@pytest.mark.parametrize(
    ("reference", "text"),
    [
        ("r1.rows.name", "alder, birch-api and Cedar Hill"),
        ("r1.rows[size > 15].name", "birch-api and Cedar Hill"),
        ('r1.rows["alder"].size', "10"),
        ("percent(r1.rows[0].size, sum(r1.rows.size))", "16.7%"),
        ("days(r1.opened, r1.closed)", "31"),
    ],
)
def test_what_a_reference_may_say(reference, text):
    verdict = checked(
        f"{{{{{reference}}}}}", [10, 20, 30], values={"opened": "2026-01-01", "closed": "2026-02-01"}
    )
    assert (verdict.statements[0].text, verdict.statements[0].status) == (text, "rendered")


@pytest.mark.parametrize(
    ("reference", "reason"),
    [
        ("r2.total", "only r1"),
        ("r1.rows[0].weight", "only name and size"),
        ("r1.rows[7].name", "There are 2"),
        ("r1.total * 21", "Use only results"),
        ("__import__('os')", "The functions are"),
        ("r1.rows[", "can't be worked out"),
        ("sum(r1.rows.size)", "only 2 of 9 rows"),
    ],
)
def test_a_bad_reference_goes_back_with_what_exists(reference, reason):
    assert reason in checked(f"{{{{{reference}}}}}", [10, 20], total=9, truncated=True).reasons[0]


def test_the_graphs_own_text_is_never_read_as_a_reference():
    assert checked("{{r1.note}}", [1], values={"note": "{{r1.total}}"}).text == "{{r1.total}}"
