"""Owners, from CODEOWNERS and from labels."""

import pytest

from tests.support.manifests import manifest, spring, workload
from tests.support.reading import in_folder


@pytest.mark.parametrize(
    ("rules", "owners"),
    [
        ("* @shop/all\n/cart/ @shop/baskets", ["Team:baskets"]),
        ("/cart/ @shop/baskets\n* @shop/all", ["Team:all"]),
        ("* @shop/all\n/cart/", []),
        ("cart @ana ben@example.test # Not @carl.", ["Person:ana", "Person:ben@example.test"]),
        ("* @shop/all\n*.xml @shop/build", ["Team:all"]),
        ("/car @shop/all\n/Cart/ @shop/all\n/cart/*/x @shop/all", []),
        ("**/src/** @shop/code", ["Team:code"]),
        ("[Code] @shop/code\n/cart/\n^[Audit][2]\n* @shop/risk/audit", ["Team:audit", "Team:code"]),
        ("* @shop/all\n!/cart/", []),
    ],
    ids=[
        *(
            "the last rule",
            "a later catch-all",
            "no owner",
            "people",
            "a few files",
            "near misses",
            "any depth",
        ),
        *("GitLab's sections", "GitLab's exclusions"),
    ],
)
def test_codeowners(tmp_path, rules, owners):
    read = in_folder(tmp_path, {**spring("cart"), "CODEOWNERS": rules})
    assert read.pairs("OWNS") == [f"{owner}>cart" for owner in owners]


def test_only_the_first_codeowners_file_counts(tmp_path):
    read = in_folder(
        tmp_path, {**spring("cart"), ".github/CODEOWNERS": "#\n* @shop/a", "CODEOWNERS": "* @shop/b"}
    )
    assert (read.pairs("OWNS"), read.origins) == (["Team:a>cart"], [(".github/CODEOWNERS", 2)])


def test_a_service_with_no_code_belongs_to_the_owner_of_its_manifest(tmp_path):
    files = {"deploy/db.yaml": workload("db"), "CODEOWNERS": "/deploy/ @shop/platform"}
    assert in_folder(tmp_path, files).pairs("OWNS") == ["Team:platform>db"]


def test_team_labels(tmp_path):
    files = {
        "m.yaml": manifest("Namespace", "shop", None, labels={"team": "retail"})
        + workload("web", namespace="shop")
        + workload("cart", namespace="shop", labels={"example.com/owner": "baskets"}),
        "compose.yaml": "services: {mail: {labels: {com.example.team: post}}}",
    }
    expected = ["Team:baskets>shop/cart", "Team:post>mail", "Team:retail>shop/web"]
    assert in_folder(tmp_path, files).pairs("OWNS") == expected


def test_teams_of_one_name_in_two_groups_are_two(tmp_path):
    files = {**spring("cart"), **spring("mail"), "CODEOWNERS": "/cart/ @shop/core\n/mail/ @post/core"}
    assert in_folder(tmp_path, files).pairs("OWNS") == ["Team:post/core>mail", "Team:shop/core>cart"]
