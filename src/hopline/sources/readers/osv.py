"""OSV advisories: one record, a list of them, an answer of its API, or a report of osv-scanner.

An advisory keeps its ranges, and `who_ships` compares them. So it applies to packages that are loaded later too.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from hopline.core.batches import Node, Source
from hopline.files.documents import Document
from hopline.sources.file import File
from hopline.sources.format import Format, Mapping
from hopline.sources.packages.distributions import DISTRIBUTION_TYPES, release_in
from hopline.sources.packages.package_urls import package_url, parsed
from hopline.sources.shapes import Incidental, Name, Shape, first_of
from hopline.sources.vocabulary import ADVISORY, present

_URL_TYPES = {
    "crates.io": "cargo",
    "go": "golang",
    "packagist": "composer",
    "rubygems": "gem",
    "conancenter": "conan",
    "swifturl": "swift",
    "github actions": "github",
    **{name: f"deb/{name}" for name in ("debian", "ubuntu")},
    **{name: f"apk/{name}" for name in ("alpine", "wolfi", "chainguard")},
    **{name: f"rpm/{name}" for name in ("almalinux", "suse", "opensuse", "mageia")},
    "red hat": "rpm/redhat",
    "rocky linux": "rpm/rocky",
    **{name: name for name in ("npm", "pypi", "maven", "nuget", "hex", "pub", "cran", "hackage", "bitnami")},
}
_AT_ONE_VERSION = ("<", ">=", "<=")
"""The order of events: one range may end where the next starts, and one may hold a single version."""
_HOLDERS = ("vulns", "results", "packages", "vulnerabilities")


class _OsvPackage(Shape):
    ecosystem: str = ""
    name: str = ""
    purl: str = ""

    @property
    def url(self) -> str | None:
        if (kind := _URL_TYPES.get(self.ecosystem.partition(":")[0].strip().lower())) and self.name:
            type_, _, vendor = kind.partition("/")
            return package_url(type_, f"{vendor}/{self.name}")
        return str(url._replace(version=None)) if (url := parsed(self.purl)) else None

    @property
    def release(self) -> str | None:
        vendor, _, rest = self.ecosystem.lower().partition(":")
        is_distribution = _URL_TYPES.get(vendor, "").partition("/")[0] in DISTRIBUTION_TYPES
        return release_in(rest, vendor) if is_distribution else None


class _Event(Shape):
    introduced: str | None = None
    fixed: str | None = None
    last_affected: str | None = None


class _Range(Shape):
    type: str
    events: list[_Event]


class _OsvAffected(Shape):
    package: _OsvPackage = _OsvPackage()
    ranges: list[_Range] = []
    versions: list[str] = []


class _OsvRecord(Shape):
    id: Name
    aliases: list[str] = []
    upstream: list[str] = []
    summary: Incidental[str] = ""
    withdrawn: str | None = None
    affected: list[_OsvAffected] = []
    database_specific: Incidental[dict[str, Any]] = {}


def read(file: File) -> Source:
    records = [one.parse(_OsvRecord) for document in file.documents() for one in _records(document)]
    return file.source({record.id: _advisory(file, record) for record in records}.values())


def _records(document: Document) -> Iterator[Document]:
    for item in document.items():
        holders = [key for key in _HOLDERS if isinstance(item.value, dict) and key in item.value]
        if holders:
            yield from (record for key in holders if item.value[key] for record in _records(item.at(key)))
        elif not (isinstance(item.value, dict) and "package" in item.value):
            yield item


def _advisory(file: File, record: _OsvRecord) -> Node:
    severity = str(record.database_specific.get("severity") or "").lower()
    affects = []
    for one in [] if record.withdrawn else record.affected:
        if (url := one.package.url) and (versions := _versions(one, url)):
            release = f"?distro={one.package.release}" if one.package.release else ""
            affects.append(f"{url}{release} {versions}")
        else:
            cause = "it gives no versions" if url else "it gives no ecosystem that is known"
            file.warn(f"{record.id} can't be matched to {one.package.name or 'a package'}: {cause}")
    properties = present(
        aliases=[*record.aliases, *record.upstream],
        summary=record.summary,
        severity="medium" if severity == "moderate" else severity,
        withdrawn=record.withdrawn,
        affects=list(dict.fromkeys(affects)),
    )
    return Node(ADVISORY, record.id, record.id, properties)


def _versions(affected: _OsvAffected, url: str) -> str:
    """What is in any of its ranges, or in its list. The list mostly repeats the ranges, at great length."""
    from hopline.sources.packages.version_ranges import Versions, is_version

    ecosystem = url.removeprefix("pkg:").partition("/")[0]
    ranges = [
        text for one in affected.ranges if one.type != "GIT" for text in _intervals(one.events, ecosystem)
    ]
    covered = Versions(" || ".join(ranges)) if ranges else None
    others = [one for one in affected.versions if not (covered and covered.holds(one, ecosystem))]
    return " || ".join([*ranges, *(f"={one}" for one in others if is_version(one))])


def _intervals(events: list[_Event], ecosystem: str) -> Iterator[str]:
    from hopline.sources.packages.version_ranges import in_order, is_version

    signs = [
        (version, sign)
        for event in events
        for version, sign in ((event.introduced, ">="), (event.fixed, "<"), (event.last_affected, "<="))
        if version and is_version(version)
    ]
    # The events may come in any order, though they nearly always come in the right one.
    with suppress(ValueError, TypeError):
        signs = sorted(
            signs, key=lambda one: (one[0] != "0", in_order(one[0], ecosystem), _AT_ONE_VERSION.index(one[1]))
        )
    start = None
    for version, sign in signs:
        if sign == ">=":
            start = start or version
        elif start:
            yield f"{sign}{version}" if start == "0" else f">={start},{sign}{version}"
            start = None
    if start:
        yield "*" if start == "0" else f">={start}"


def _is_osv(document: Mapping, file: File) -> bool:
    inner: Any = document
    for key in _HOLDERS:
        inner = first_of(inner.get(key, inner)) if isinstance(inner, dict) else None
    is_record = isinstance(inner, dict) and "id" in inner and "modified" in inner
    return is_record and not inner.keys().isdisjoint({"affected", "schema_version", "withdrawn"})


FORMATS = (Format("osv", title="OSV advisories", read=read, is_document=_is_osv, pack="ops"),)
