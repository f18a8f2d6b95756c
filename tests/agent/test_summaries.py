import pytest
from pydantic_ai.exceptions import ModelHTTPError

from hopline import HoplineError
from tests.support.agent import Script

HONEST = "cart is a service that checkout depends on. It needs cart-db."


def test_describe_gains_a_checked_summary(shop):
    model = Script("cart needs billing-db.", HONEST)
    result = shop().summary("describe", entity="cart", model=model)
    assert (result.values["summary"], result.message) == (HONEST, None)
    assert "billing-db" in model.retries[0]
    assert model.offered == []


@pytest.mark.parametrize(
    ("turn", "why"),
    [
        ("cart needs billing-db.", "failed its check"),
        (f"{HONEST} That matters. Really matters.", "failed its check"),
        (ModelHTTPError(500, "script"), "HTTP 500"),
    ],
)
def test_the_result_stands_without_its_summary(shop, turn, why):
    result = shop().summary("describe", entity="cart", model=Script(turn))
    assert "summary" not in result.values
    assert why in result.message
    assert len(result.rows) == 2


def test_each_community_is_checked_against_its_own_row(shop):
    result = shop().summary("clusters", method="weak", min_size=2, model=Script("A group of 4 around cart."))
    assert [row.get("summary") for row in result.rows] == ["A group of 4 around cart.", None]


def test_summaries_keep_to_the_step_budget(shop):
    model = Script("A group of 4 around cart.")
    result = shop(agent={"steps": 1}).summary("clusters", method="weak", model=model)
    assert len(model.requests) == 1
    assert "budget" in result.message


def test_no_model_is_asked_about_nothing_or_for_another_tool(shop):
    model = Script(HONEST)
    assert shop().summary("describe", entity="nope", model=model).outcome == "unknown_entity"
    assert not model.requests
    with pytest.raises(HoplineError, match="describe and clusters"):
        shop().summary("impact", entity="cart", model=model)
    with pytest.raises(HoplineError, match="needs a model"):
        shop().summary("describe", entity="cart")
