from datetime import UTC, date, datetime

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hopline.core.columns import column
from hopline.core.filters import OPERATORS, Condition, matches, parse_filter
from hopline.engines.embedded.index.column_filters import passing

NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)
KINDS = (
    st.sampled_from(["", "a", "Ab", "ß", "İx", "1", "2026-03-01", "2026-03-01T13:00+01:00"]),
    st.sampled_from([0, 1, -3, 2**53 + 1, 2**70]),
    st.sampled_from([0.0, -0.0, 1.0, 2.5, float("nan"), float("inf")]),
    st.booleans(),
    st.sampled_from([date(2026, 3, 1), date(1999, 1, 1)]),
    st.sampled_from([NOON, NOON.replace(hour=0)]),
)
SCALARS = st.one_of(KINDS)


@pytest.mark.parametrize(
    ("test", "value", "holds"),
    [
        (1, 1.0, True),
        (1, True, False),
        (1, "1", False),
        ({"ne": 1}, None, False),
        ({"not_in": [1]}, None, False),
        ({"exists": False}, None, True),
        (["a", "b"], "b", True),
        ({"contains": "CART"}, "Valkey-cart", True),
        ({"contains": "a"}, ["ab"], False),
        ({"ge": "2026-03-01", "lt": "2026-03-02"}, NOON, True),
        ({"lt": NOON}, date(2026, 3, 1), True),
    ],
)
def test_what_a_condition_means(test, value, holds):
    assert matches(parse_filter({"x": test}), {"x": value}) is holds


def test_conditions_that_python_finds_equal_are_different_cache_keys():
    assert Condition("x", "eq", 1) != Condition("x", "eq", True)


@settings(max_examples=600)
@given(st.data())
def test_a_column_passes_exactly_where_its_values_do(data):
    kind = data.draw(st.sampled_from([*KINDS, SCALARS, st.lists(KINDS[0], max_size=2)]))
    values = data.draw(st.lists(st.none() | kind, min_size=1, max_size=5))
    op = data.draw(st.sampled_from(OPERATORS))
    like = data.draw(st.sampled_from([*KINDS, SCALARS, *[kind] * 6 * (kind in KINDS)]))
    wanted = st.booleans() if op == "exists" else st.lists(like, max_size=3) if op.endswith("in") else like
    condition = Condition("x", op, data.draw(wanted))

    passed = passing({"x": pa.chunked_array([column(values)])}, len(values), (condition,))

    assert passed.tolist() == [condition.holds(value) for value in values]
