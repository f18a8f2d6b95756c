"""CycloneDX and SPDX as their specifications have them, and the identity and versions of packages."""

import json
import random

import pytest
from packaging.specifiers import SpecifierSet

from hopline.sources.packages.version_ranges import Versions
from tests.support.bills import component, cyclonedx, spdx
from tests.support.reading import named, refusal


def keys(folder, one, other):
    """The packages of a CycloneDX file and an SPDX file that each list one."""
    files = {
        "a.json": cyclonedx(None, components=[{"bom-ref": "x", "name": "x", "purl": one}]),
        "b.json": spdx("b", {"x": other}, []),
    }
    return [key for key in named(folder, files).nodes if ":pkg:" in key]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("pkg:maven/org.sample/logkit@2.1.0", "pkg:maven/org.sample/logkit@2.1.0?type=jar"),
        ("pkg:npm/%40shop/ui@1.0.0", "pkg:NPM/@shop/ui@1.0.0?vcs_url=x"),
        ("pkg:pypi/zope-interface@5.0", "pkg:pypi/Zope.Interface@5.0"),
        ("pkg:golang/example.com/shop/ui@v1.0.0", "pkg:golang/example.com/Shop/ui@1.0.0?type=module"),
        ("pkg:nuget/shop.ui@1.0.0", "pkg:nuget/Shop.UI@1.0.0"),
        ("pkg:deb/debian/zlib@1:1.2%2Bdfsg", "pkg:deb/debian/zlib@1.2+dfsg?arch=amd64&epoch=1"),
    ],
)
def test_two_spellings_are_one_package(tmp_path, one, other):
    assert keys(tmp_path, one, other) == [f"Package:{one}"]


@pytest.mark.parametrize("qualifier", ["classifier=tests", "type=war"])
def test_another_artifact_is_another_package(tmp_path, qualifier):
    assert len(keys(tmp_path, "pkg:maven/a/b@1", f"pkg:maven/a/b@1?{qualifier}")) == 2


def short(found, type_="DEPENDS_ON"):
    return sorted(pair.replace("Package:", "").replace("pkg:npm/", "") for pair in found.pairs(type_))


def test_an_image_contains_what_nothing_pulls_in_even_in_a_circle(tmp_path):
    found = named(tmp_path, {"a.json": cyclonedx("shop", "a@1>b@1 c@1>d@1 d@1>c@1", root_type="container")})
    assert [pair for pair in short(found) if pair.startswith("shop")] == ["shop@1>a@1", "shop@1>c@1"]
    assert "shop contains the 2 packages that nothing else in it pulls in" in found.assumed


def test_a_parent_package_contains_its_modules_without_needing_them(tmp_path):
    found = named(tmp_path, {"a.json": cyclonedx("parent", "a@1>b@1", root_type="library")})
    assert (short(found), short(found, "SHIPS")) == (["a@1>b@1"], ["parent@1>a@1"])


XML = """
    <?xml version="1.0"?>
    <bom xmlns="http://cyclonedx.org/schema/bom/1.6" version="1">
      <metadata><component type="firmware" bom-ref="root"><name>shop</name><version>1</version></component></metadata>
      <components>
        <component bom-ref="ssl@1"><name>ssl</name><version>1</version><purl> pkg:npm/ssl@1 </purl>
          <licenses><license><id>MIT</id></license></licenses>
          <components><component><name>inner</name><licenses/></component></components>
        </component>
        <component bom-ref="aes"><name>AES</name></component>
        <component bom-ref="lint@1"><name>lint</name><version>1</version><purl>pkg:npm/lint@1</purl>
          <properties><property name="cdx:npm:package:development">true</property></properties>
        </component>
      </components>
      <services><service bom-ref="pay"><name>pay</name>
        <services><service><name>vault</name></service></services>
      </service></services>
      <dependencies>
        <dependency ref="root">
          <dependency ref="aes"/>
          <dependency ref="lint@1"><dependency ref="pay"/></dependency>
        </dependency>
        <dependency ref="ssl@1"><provides ref="aes"/></dependency>
      </dependencies>
      <vulnerabilities><vulnerability><id>CVE-2099-0001</id>
        <ratings><rating><severity>low</severity></rating><rating><severity>high</severity></rating></ratings>
        <analysis><state>not_affected</state></analysis>
        <affects><target><ref>ssl@1</ref></target></affects>
      </vulnerability></vulnerabilities>
    </bom>
"""


def test_xml_and_json_say_the_same(tmp_path):
    parts = [
        component("ssl@1", licenses=[{"license": {"id": "MIT"}}], components=[{"name": "inner"}]),
        {"bom-ref": "aes", "name": "AES"},
        component("lint@1", properties=[{"name": "cdx:npm:package:development", "value": "true"}]),
    ]
    document = json.loads(cyclonedx("shop", "root>aes root>lint@1 lint@1>pay", parts, "firmware"))
    document["dependencies"].append({"ref": "ssl@1", "provides": ["aes"]})
    document["services"] = [{"bom-ref": "pay", "name": "pay", "services": [{"name": "vault"}]}]
    document["vulnerabilities"] = [
        {
            "id": "CVE-2099-0001",
            "ratings": [{"severity": "high"}],
            "analysis": {"state": "not_affected"},
            "affects": [{"ref": "ssl@1"}],
        }
    ]
    one, other = named(tmp_path, {"a.xml": XML}), named(tmp_path, {"a.json": json.dumps(document)})
    assert (one.nodes, sorted(one.edges, key=str)) == (other.nodes, sorted(other.edges, key=str))
    assert short(one) == [
        "AES>ssl@1",
        "lint@1>pay",
        "pay>vault",
        "shop@1>AES",
        "shop@1>lint@1",
        "ssl@1>inner",
    ]
    at = one.edges.index(("Package:shop@1", "DEPENDS_ON", "Package:pkg:npm/lint@1", {"development": True}))
    assert one.origins[at] == ("a.xml", 20)


def test_a_fault_in_xml_has_its_line(tmp_path):
    broken = XML.replace('<dependency ref="ssl@1">', "<dependency>")
    assert "line 22: dependencies[2].ref is missing" in refusal(tmp_path, {"a.xml": broken})


def test_what_a_bill_leaves_to_others_is_reported(tmp_path):
    part = component("a@1", externalReferences=[{"type": "bom", "url": "https://example.com/a.json"}])
    bill = cyclonedx("shop", "root>a@1", [part], compositions=[{"aggregate": "incomplete"}])
    warnings = named(tmp_path, {"a.json": bill}).warnings
    assert "1 other bill of materials by address" in warnings
    assert "it is incomplete" in warnings


SPDX_TYPES = {
    "a>b": "DEPENDS_ON CONTAINS STATIC_LINK DYNAMIC_LINK HAS_PREREQUISITE GENERATED_FROM",
    "b>a": "DEPENDENCY_OF BUILD_DEPENDENCY_OF OPTIONAL_DEPENDENCY_OF PROVIDED_DEPENDENCY_OF RUNTIME_DEPENDENCY_OF "
    "CONTAINED_BY PREREQUISITE_FOR OPTIONAL_COMPONENT_OF GENERATES PACKAGE_OF",
    "b>a for development": "DEV_DEPENDENCY_OF TEST_DEPENDENCY_OF BUILD_TOOL_OF DEV_TOOL_OF TEST_TOOL_OF",
    "reported": "DESCRIBES DESCRIBED_BY DEPENDENCY_MANIFEST_OF EXAMPLE_OF ANCESTOR_OF DESCENDANT_OF VARIANT_OF "
    "DISTRIBUTION_ARTIFACT PATCH_FOR PATCH_APPLIED COPY_OF FILE_ADDED FILE_DELETED FILE_MODIFIED "
    "EXPANDED_FROM_ARCHIVE DATA_FILE_OF TEST_CASE_OF TEST_OF DOCUMENTATION_OF METAFILE_OF AMENDS "
    "REQUIREMENT_DESCRIPTION_FOR SPECIFICATION_FOR OTHER",
}


def test_each_of_the_45_relationship_types_of_spdx_is_read_or_reported(tmp_path):
    def reading(type_):
        packages = {name: f"pkg:npm/{name}" for name in "ab"}
        found = named(tmp_path, {"a.json": spdx("shop", packages, [f"a {type_} b"], documentDescribes=[])})
        if f"not followed as dependencies: 1 {type_}." in found.assumed and short(found, type_) == ["a>b"]:
            return "reported"
        return short(found)[0] + " for development" * ("development" in found.edges[0][3])

    expected = {type_: meaning for meaning, types in SPDX_TYPES.items() for type_ in types.split()}
    assert len(expected) == 45
    assert {type_: reading(type_) for type_ in expected} == expected


@pytest.mark.parametrize(
    ("ecosystem", "versions", "inside", "outside"),
    [
        ("npm", "<4.17.21", "4.17.9 4.17.21-rc.1", "4.17.21 4.100.0"),
        ("npm", "^0.2.3 || ~1.2 || 3.x", "0.2.9 1.2.7 3.9.0", "0.2.2 0.3.0 1.3.0 30.0.0"),
        ("npm", "1.2.0, 1.4.0", "1.2.0 1.4.0", "1.3.0"),
        ("npm", "between 1.2 and 1.4.0", "1.2.0 1.4.0", "1.4.1"),
        ("npm", "older than 1.10", "1.9.0", "1.10.0"),
        ("npm", "1.10.0 or later", "1.10.0 2.0.0", "1.9.0"),
        ("maven", "[2.0-beta9,2.15)", "2.0-rc1 2.14.1 2.15-rc1", "2.0-alpha1 2.15.0"),
        ("maven", "<=5.3.0", "5.3.0.Final 5.3.0-SNAPSHOT", "5.3.0-sp1"),
        ("maven", "<=5.2.1", "5.2.1.RELEASE 5.2.1.GA", "5.2.2.RELEASE"),
        ("maven", "vers:maven/>=5.2.1.RELEASE|<=5.2.3", "5.2.1 5.2.3.RELEASE", "5.2.0.RELEASE"),
        ("maven", "5.2.0.RELEASE", "5.2 5.2.0.Final", "5.2.1"),
        ("pypi", "4.2.0", "4.2 4.2.0.0", "4.2.1 4.20"),
        ("pypi", "1.0-RC1", "1.0rc1", "1.0"),
        ("nuget", "1.2.0.0", "1.2.0", "1.2.1"),
        ("apk", "<3.0.8-r10", "3.0.8-r9 3.0.8_rc1-r11", "3.0.8-r10 3.0.8_p1-r0 3.0.10-r0"),
        ("golang", ">=0.17.0", "v0.17.0 v2.0.0+incompatible", "v0.17.0-0.20230101000000-abcdef123456"),
        ("deb", "<1.2-3", "1.2-3~deb12u1", "1.2-3+deb12u1 1:1.0-1"),
        ("gem", "~>6.1", "6.1.0.1 6.9", "6.0.9 7.0"),
    ],
)
def test_versions_are_compared_by_their_ecosystems_rules(ecosystem, versions, inside, outside):
    verdicts = {one: Versions(versions).holds(one, ecosystem) for one in f"{inside} {outside}".split()}
    assert verdicts == dict.fromkeys(inside.split(), True) | dict.fromkeys(outside.split(), False)


def test_ranges_of_python_releases_agree_with_pip():
    generator = random.Random(3)

    def release():
        return ".".join(generator.choices(["0", "1", "2", "10"], k=3))

    for _ in range(500):
        signs = generator.choices(["<", "<=", ">", ">=", "==", "!=", "~="], k=2)
        text, version = ",".join(sign + release() for sign in signs), release()
        assert Versions(text).holds(version, "pypi") == (version in SpecifierSet(text)), (text, version)
