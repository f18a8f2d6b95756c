"""What a load says that it found and couldn't see, and what it does with bad files."""

import pytest

from tests.support.manifests import manifest, spring, workload
from tests.support.reading import in_folder, write

SHOP = {**spring("web", settings="cart.url=http://cart"), **spring("cart")}


def test_the_report_leads_with_what_was_found_and_what_was_not(tmp_path):
    files = {
        **SHOP,
        **spring("mail", settings="smtp.host=relay"),
        "README.md": "Hello",
        "web/notes.txt": "Hello",
    }
    reading = in_folder(tmp_path, files).reading
    assert reading.found == [
        "Found 3 services and 1 dependency between them (1 inferred). Owners are known for none.",
        "No known dependency, either way: mail.",
        "Addresses that match no service: relay (mail/src/main/resources/application.properties:2).",
        "What would help most: Load traces, or add the missing names and edges under sources.corrections in "
        "hopline.yaml.",
    ]
    assert reading.skipped == []


def test_the_report_counts_what_a_catalog_beside_the_code_says(tmp_path):
    entity = manifest(
        "Component", "cart", {"owner": "baskets", "dependsOn": ["component:web"]}, "backstage.io/v1"
    )
    found = in_folder(tmp_path, {**SHOP, "catalog-info.yaml": entity}).reading.found
    assert found == ["Found 2 services and 2 dependencies between them (1 inferred). Owners are known for 1."]


@pytest.mark.parametrize(
    ("name", "content", "is_counted"),
    [
        ("web/config.yml", b"a: [", True),
        ("web/package.json", b"{", True),
        ("web/big.js", b"let a;\n" * 200_000, True),
        ("web/logo.js", bytes(range(256)), False),
        ("web/old.properties", "café=1".encode("cp1252"), False),
        ("web/deep.yml", b"[" * 5_000, True),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_does_not_stop_the_load(tmp_path, name, content, is_counted):
    read = in_folder(tmp_path, {**SHOP, name: content})
    assert read.pairs() == ["web>cart"]
    assert any(line.startswith(f"Passed over 1 file: {name}") for line in read.reading.found) == is_counted


def test_many_files_of_objects_that_are_not_read_make_one_note(tmp_path):
    roles = {f"rbac/{number}.yaml": manifest("Role", f"r{number}", None) for number in range(9)}
    assert in_folder(tmp_path, SHOP | roles).skipped == "./**: objects that are not read (9 Role)."


def test_a_broken_manifest_deep_in_a_repository_is_a_warning(tmp_path):
    read = in_folder(tmp_path, {**SHOP, "deploy/m.yaml": workload("mail") + "  x: ["})
    assert read.pairs() == ["web>cart"]
    assert "deploy/m.yaml" in read.warnings


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(tmp_path, encoding):
    files = {**SHOP, "CODEOWNERS": "* @shop/all\n", "m.yaml": workload("mail", {"WEB_URL": "http://web"})}
    saved = {name: text.replace("\n", "\r\n").encode(encoding) for name, text in files.items()}
    plain, read = in_folder(tmp_path / "plain", files), in_folder(tmp_path / "saved", saved)
    assert (read.edges, read.origins) == (plain.edges, plain.origins)


def test_no_link_or_reference_leads_outside(tmp_path):
    outside, top = tmp_path / "outside", tmp_path / "top"
    write(
        outside,
        {"call.js": 'fetch("http://web");', "hosts.env": "WEB_URL=http://web", "CODEOWNERS": "* @a/b"},
    )
    compose = "services: {cart: {build: cart, env_file: ../outside/hosts.env, volumes: ['../outside:/x']}}"
    write(top, {**SHOP, "compose.yaml": compose})
    for link, target in {
        "cart/call.js": "call.js",
        "cart/more": "",
        ".github": "",
        ".env": "hosts.env",
    }.items():
        (top / link).symlink_to(outside / target)
    (top / "cart/loop").symlink_to(top)
    assert [edge[:3] for edge in in_folder(top, {}).edges] == [("Service:web", "DEPENDS_ON", "Service:cart")]
