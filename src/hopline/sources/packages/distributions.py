"""Debian, Alpine and their kin publish advisories for a source package in a release, where images hold binaries."""

from __future__ import annotations

import re
from typing import Any

from packageurl import PackageURL

from hopline.sources.vocabulary import present

RELEASE = "distro_release"
"""On a package, and on each file's edges to it, since one version may be in several releases."""
SOURCE_PACKAGE = "source_package"
"""`name`, or `name@version` where the binary's version may be another."""
DISTRIBUTION_TYPES = ("deb", "apk")


def release_in(text: str, vendor: str) -> str | None:
    """As much of a release's number as advisories give. A rolling distribution, or a code name, gives none.

    >>> release_in("debian-12.4", "debian"), release_in("Alpine:v3.18", "alpine"), release_in("20230201", "wolfi")
    ('12', '3.18', None)
    """
    found = re.search(r"\d+" if vendor == "debian" else r"\d+\.\d+", text)
    return found[0] if found else None


def build_facts(purl: str | None, source_package: str | None) -> dict[str, Any]:
    """The properties that a package URL's qualifiers give. Trivy names the source package outside it."""
    if not purl or not purl.startswith(tuple(f"pkg:{type_}/" for type_ in DISTRIBUTION_TYPES)):
        return {}
    try:
        url = PackageURL.from_string(purl)
    except ValueError:
        return {}
    given = url.qualifiers if isinstance(url.qualifiers, dict) else {}
    release = release_in(given.get("os_version") or given.get("distro", ""), url.namespace or "")
    return present(**{RELEASE: release, SOURCE_PACKAGE: given.get("upstream") or source_package})
