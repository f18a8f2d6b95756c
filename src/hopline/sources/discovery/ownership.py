"""Which units a file belongs to."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Generic, TypeVar

T = TypeVar("T")


class PathOwners(Generic[T]):
    """The owners of the longest path that is a file's own or one of its folders. `.` holds every file.

    >>> PathOwners({"src": ["shop"], "src/cart": ["cart"]}).of("src/cart/main.go")
    ['cart']
    """

    def __init__(self, owners: Mapping[str, Sequence[T]]) -> None:
        self._owners = owners

    def of(self, path: str) -> Sequence[T]:
        return next((self._owners[one] for one in upwards(path) if one in self._owners), ())


def paths_by_link(path: str, links: Mapping[str, Sequence[str]]) -> list[str]:
    """The other paths that a file has, given the symbolic links that lead to each file or folder.

    >>> paths_by_link("conf/nginx.conf", {"conf": ["web/etc"]})
    ['web/etc/nginx.conf']
    """
    return [link + path[len(target) :] for target in upwards(path) for link in links.get(target, ())]


def upwards(path: str) -> Iterator[str]:
    """The path, each folder above it, and `.`."""
    while path:
        yield path
        path = path.rpartition("/")[0]
    yield "."


def is_inside(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")
