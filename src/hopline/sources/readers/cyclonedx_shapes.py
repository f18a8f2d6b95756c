"""The parts of a CycloneDX document that are read, as its JSON form has them."""

from __future__ import annotations

from typing import Annotated

from pydantic import Field, StringConstraints

from hopline.sources.shapes import Incidental, Shape

_DEVELOPMENT_FLAGS = ("cdx:npm:package:development", "cdx:composer:package:isDevRequirement")
_GROUP_PROPERTIES = ("cdx:poetry:group", "cdx:pipenv:category")
_Keyword = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True)]
"""Some tools write the format's fixed words in capitals."""


class _Licence(Shape):
    id: str | None = None
    name: str | None = None


class _Choice(Shape):
    license: _Licence = _Licence()
    expression: str | None = None


class _Property(Shape):
    name: str = ""
    value: str = ""


class _Reference(Shape):
    type: str = ""
    url: str = ""


class Part(Shape):
    """A component or a service."""

    ref: str | None = Field(None, alias="bom-ref")
    name: str = ""
    group: str | None = None
    version: str | None = None
    type: _Keyword | None = None
    scope: _Keyword | None = None
    purl: str | None = None
    licenses: Incidental[list[_Choice]] = []
    properties: Incidental[list[_Property]] = []
    external_references: Incidental[list[_Reference]] = []
    components: list[Part] = []
    services: list[Part] = []

    @property
    def is_for_development(self) -> bool:
        groups = {one.value for one in self.properties if one.name in _GROUP_PROPERTIES}
        is_flagged = any(one.name in _DEVELOPMENT_FLAGS and one.value == "true" for one in self.properties)
        return (
            self.scope == "excluded" or is_flagged or bool(groups and groups.isdisjoint({"main", "default"}))
        )

    @property
    def source_package(self) -> str | None:
        """As Trivy gives it."""
        said = {one.name.removeprefix("aquasecurity:trivy:Src"): one.value for one in self.properties}
        version = "-".join(filter(None, [said.get("Version"), said.get("Release")]))
        version = ":".join(filter(None, [said.get("Epoch"), version]))
        return f"{said['Name']}@{version}".rstrip("@") if "Name" in said else None

    @property
    def own_bills(self) -> list[str]:
        """Where the bills of materials that describe it are."""
        return [one.url for one in self.external_references if one.type == "bom"]


class _Holder(Shape):
    components: list[Part] = []


class _Metadata(Shape):
    component: Part | None = None
    tools: Incidental[_Holder] = _Holder()


class _Dependency(Shape):
    ref: str
    depends_on: list[str] = []
    provides: list[str] = []


class _VersionStatus(Shape):
    version: str | None = None
    range: str | None = None
    status: _Keyword = "affected"


class Affected(Shape):
    ref: str
    versions: Incidental[list[_VersionStatus]] = []


class _Analysis(Shape):
    state: _Keyword | None = None
    justification: str | None = None
    detail: str | None = None


class _Rating(Shape):
    severity: _Keyword | None = None


class _OtherId(Shape):
    id: str = ""


class Vulnerability(Shape):
    id: str | None = None
    ref: str | None = Field(None, alias="bom-ref")
    description: Incidental[str] = ""
    references: Incidental[list[_OtherId]] = []
    ratings: Incidental[list[_Rating]] = []
    analysis: _Analysis = _Analysis()
    affects: list[Affected] = []


class _Composition(Shape):
    aggregate: str = ""


class CycloneDx(Shape):
    serial_number: Incidental[str] = ""
    metadata: _Metadata = _Metadata()
    components: list[Part] = []
    services: list[Part] = []
    dependencies: list[_Dependency] = []
    vulnerabilities: list[Vulnerability] = []
    compositions: Incidental[list[_Composition]] = []
    formulation: Incidental[list[_Holder]] = []

    def build_tools(self) -> list[Part]:
        """What built the software is no part of it, unless the dependencies mention it."""
        mentioned = {ref for one in self.dependencies for ref in (one.ref, *one.depends_on)}
        holders = (self.metadata.tools, *self.formulation)
        return [part for holder in holders for part in holder.components if part.ref in mentioned]
