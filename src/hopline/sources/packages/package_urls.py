"""One spelling for each package, and the names that people give it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache

from packageurl import PackageURL

from hopline.core.names import NodeRef, fold

_CASELESS_TYPES = frozenset({"golang", "nuget"})
_TYPES_WITH_AN_EPOCH = frozenset({"deb", "rpm"})
_TYPES_WITH_A_VENDOR = frozenset({"deb", "rpm", "apk", "alpm"})
"""Their namespace is the distribution, and no part of the name."""
_VERSION_AFTER_A_NAME = re.compile(
    r"(?P<name>.+?)(?:@|\s*(?=[<>=~^])|:(?=v?\d+\.)|\s+(?:version\s+)?(?=v?\d))(?P<versions>[^/@]+)"
)


@lru_cache(maxsize=2**15)
def parsed(text: str) -> PackageURL | None:
    """The package URL in its canonical form, or None if the text isn't one.

    >>> str(parsed("pkg:maven/org.sample/logkit@2.1.0?type=jar"))
    'pkg:maven/org.sample/logkit@2.1.0'
    """
    try:
        return _canonical(PackageURL.from_string(text.strip()))
    except ValueError:
        return None


def package_url(type_: str, name: str, version: str | None = None) -> str:
    """The canonical URL of a package that is named as its ecosystem names it."""
    namespace, _, last = name.replace(":", "/").strip("/ ").rpartition("/")
    return str(_canonical(PackageURL(type_, namespace or None, last or "unnamed", version or None)))


def _canonical(url: PackageURL) -> PackageURL:
    """Generators add qualifiers as they please, so only those that make another artifact are kept."""
    namespace, name, version = url.namespace, url.name, url.version
    given = url.qualifiers if isinstance(url.qualifiers, dict) else {}
    kept = {}
    if url.type == "maven":
        kept = {key: given[key] for key in ("classifier", "type") if given.get(key, "jar") != "jar"}
    if url.type in _CASELESS_TYPES:
        namespace, name = namespace and namespace.lower(), name.lower()
    if url.type == "pypi":
        name = python_name(name)
    if (url.type, namespace, name) == ("golang", None, "stdlib") and version:
        version = _go_release(version)
    if url.type == "golang" and version and re.match(r"\d+\.\d+\.\d", version):
        version = f"v{version}"
    if url.type in _TYPES_WITH_AN_EPOCH and version and ":" not in version and given.get("epoch", "0") != "0":
        version = f"{given['epoch']}:{version}"
    return PackageURL(url.type, namespace, name, version, kept, url.subpath)


def _go_release(text: str) -> str:
    """Go calls its releases go1.20 and go1.21rc2, where advisories have 1.20.0 and 1.21.0-rc.2."""
    if not (found := re.match(r"(?:go|v)?(\d+\.\d+)(\.\d+)?(?:-?(beta|rc)\.?(\d+))?", text)):
        return text
    return f"v{found[1]}{found[2] or '.0'}" + (f"-{found[3]}.{found[4]}" if found[3] else "")


def python_name(name: str) -> str:
    """The spelling by which Python's packages are compared (PEP 503)."""
    return re.sub(r"[-_.]+", "-", name).lower()


def version_of(ref: NodeRef) -> str | None:
    """The version in a package's key, which is a package URL or ends in `@version`."""
    if url := parsed(ref.key):
        return url.version
    name, _, version = ref.key.rpartition("@")
    return version if name and "/" not in version else None


def full_name(ref: NodeRef) -> str:
    """As its ecosystem writes it, such as `org.sample:logkit` or `symfony/console`."""
    url = parsed(ref.key)
    if url is None or not url.namespace or url.type in _TYPES_WITH_A_VENDOR:
        return url.name if url and fold(url.name) != fold(ref.name) else ref.name
    return f"{url.namespace}{':' if url.type == 'maven' else '/'}{url.name}"


@dataclass(frozen=True)
class PackageName:
    """A package as someone wrote it: a name, `group/name`, `group:name` or a package URL, and any versions."""

    name: str
    versions: str | None = None
    url: PackageURL | None = None

    @staticmethod
    def of(text: str) -> PackageName:
        text = text.strip().removeprefix("Package:")
        if url := parsed(text):
            return PackageName(url.name, url.version, url)
        if match := _VERSION_AFTER_A_NAME.fullmatch(text):
            return PackageName(match["name"], match["versions"])
        return PackageName(text)

    @property
    def search_word(self) -> str:
        """A word that is in the key or the name of every package that fits."""
        words = re.findall(r"[^\W_]+", re.split("[/:]", self.name)[-1])
        return max(words, key=len, default=self.name)

    def is_whole_name_of(self, ref: NodeRef) -> bool:
        url = parsed(ref.key)
        if self.url:
            wanted = self.url
            is_same = url and (url.type, url.namespace, url.name) == (
                wanted.type,
                wanted.namespace,
                wanted.name,
            )
            return bool(url and is_same and wanted.qualifiers in ({}, url.qualifiers))
        if url is None:
            return _comparable(self.name) in map(
                _comparable, (ref.name, ref.key.removesuffix(f"@{version_of(ref)}"))
            )
        if url.type == "pypi":
            return python_name(self.name) == url.name
        # Maven's artifacts are known by themselves, but @types/lodash is not lodash.
        is_alone = url.type == "maven" or url.type in _TYPES_WITH_A_VENDOR or not url.namespace
        whole = f"{url.namespace}/{url.name}"
        names = [whole, f"{whole}/{url.subpath}", *[url.name] * is_alone]
        return _comparable(self.name) in map(_comparable, names)

    def is_end_of(self, ref: NodeRef) -> bool:
        """Such as `polyfill-php80` of `symfony/polyfill-php80`, or `x/net` of `golang.org/x/net`."""
        whole = _comparable(full_name(ref))
        ends = (whole, re.sub(r"/v\d+$", "", f"/{whole}"), f"/{_comparable(ref.name)}")
        return not self.url and any(end.endswith(f"/{_comparable(self.name)}") for end in ends)


def _comparable(name: str) -> str:
    return name.casefold().replace(":", "/")
