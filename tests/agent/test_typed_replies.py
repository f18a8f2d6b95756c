from typing import Literal

import pytest
from pydantic import BaseModel

from tests.support.agent import Script, call


class Affected(BaseModel):
    services: list[str]
    count: int
    mood: Literal["Dire Straits", "calm"] = "calm"


@pytest.mark.parametrize(
    ("entity", "fields", "passes"),
    [
        ("cart-db", {"services": ["cart", "checkout", "web-shop"], "count": 3, "mood": "Dire Straits"}, True),
        ("cart-db", {"services": ["cart", "billing-api"], "count": 3}, False),
        ("cart-db", {"services": ["inventory"], "count": 3}, False),
        ("cart-db", {"services": ["cart", "checkout", "web-shop"], "count": 2}, False),
        ("cart-db", {"services": [], "count": 0}, False),
        ("status-page", {"services": [], "count": 0}, True),
        ("status-page", {"services": ["cart"], "count": 0}, False),
    ],
)
def test_a_typed_reply_is_checked_in_the_same_way(shop, entity, fields, passes):
    model = Script(call("impact", entity=entity), call("final_result", **fields))
    got = shop().ask(f"What needs {entity}?", model, output_type=Affected)
    assert (got.output, got.fallback) == ((Affected(**fields), False) if passes else (None, True))
    assert got.model_dump(mode="json")["text"]
