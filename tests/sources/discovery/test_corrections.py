"""`sources.corrections` in a repository's hopline.yaml."""

import pytest

from tests.support.reading import in_folder

COMPOSE = """
    services:
      web: {depends_on: [cart], environment: {MAIL_URL: 'http://mail', TAX_URL: 'http://old-tax'}}
      cart: {image: a/cart}
      cart-v2: {image: a/cart2, depends_on: [tax]}
      mail: {image: a/mail}
      tax: {image: a/tax}
"""


def corrected(folder, correction):
    return in_folder(
        folder, {"compose.yaml": COMPOSE, "hopline.yaml": f"sources:\n  corrections:\n    {correction}"}
    )


@pytest.mark.parametrize(
    ("correction", "expected"),
    [
        ("add: {mail: tax}", ["cart-v2>tax", "mail>tax", "web>cart", "web>mail"]),
        ("drop: {web: [cart, mail]}", ["cart-v2>tax"]),
        ("same: {cart: cart-v2}", ["cart>tax", "web>cart", "web>mail"]),
        ("same: {tax: old-tax}", ["cart-v2>tax", "web>cart", "web>mail", "web>tax"]),
    ],
)
def test_each_correction(tmp_path, correction, expected):
    read = corrected(tmp_path, correction)
    assert (read.pairs(), read.warnings) == (expected, "")


def test_an_added_edge_cites_the_correction(tmp_path):
    assert ("hopline.yaml", 3) in corrected(tmp_path, "add: {mail: tax}").origins


@pytest.mark.parametrize(
    ("correction", "warning"),
    [
        (
            "add: {web: maill}",
            "line 3: no service is called maill, so this correction was not made. Did you mean mail?",
        ),
        ("drop: {mail: tax}", "line 3: no dependency of mail on tax was found to drop."),
    ],
)
def test_one_that_no_longer_fits_is_a_warning(tmp_path, correction, warning):
    assert corrected(tmp_path, correction).warnings == f"hopline.yaml, {warning}"
