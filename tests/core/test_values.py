import json

import pytest

from hopline.core.filters import as_moment
from tests.support.graphs import in_memory, node


def test_a_stored_surrogate_does_not_break_a_result():
    result = in_memory([node("a", note="x\ud800")]).call("describe", entity="a")
    assert json.loads(result.model_dump_json())["values"]["properties"] == {"note": "x\\ud800"}


@pytest.mark.parametrize(("text", "year"), [("0001-01-01T00:00+05:00", 1), ("9999-12-31T23:59-05:00", 9999)])
def test_the_first_and_last_day_in_local_time_are_moments(text, year):
    assert as_moment(text).year == year
