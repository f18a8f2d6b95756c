"""What `--graph` means: which engine, and where its state and audit log go."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from hopline.audit.log import FILE_NAME
from hopline.core.errors import HoplineError
from hopline.core.policy import DEFAULT_TENANT
from hopline.engines.embedded.store import EmbeddedStore
from hopline.engines.embedded.store_folder import is_store, is_vacant
from hopline.engines.embedded.temporary_graph import TemporaryGraph
from hopline.engines.protocol import Engine
from hopline.engines.tenant import Tenant
from hopline.files.places import state_folder
from hopline.graph.config import Config

DEFAULT_STORE = ".hopline"
_URL = re.compile(r"[a-z0-9+]+://")
_MISTYPED_URL = re.compile(r"(?![a-z0-9+]+://)(?:\s*[\w+]{2,}(?::/?|//).*:.*@|\s*[\w+]{2,}:/)")
_FILE_ENDINGS = (".yaml", ".yml", ".json", ".jsonl", ".csv", ".tsv", ".graphml", ".xml", ".parquet", ".gz")


@dataclass(frozen=True)
class Location:
    name: str
    """Absolute, and with no password in it."""
    open: Callable[[str], Engine]
    """The engine for a tenant."""
    root: Path | None = None
    """The folder of an embedded store."""
    notes: Sequence[str] = ()
    """Warnings from files that were read on the spot."""

    @property
    def base(self) -> Path:
        """Sources are named by their paths from here, so a project can move with its store."""
        return self.root.parent if self.root else Path(Path.cwd().anchor)

    def audit_path(self) -> Path:
        has_folder = self.root and is_store(self.root) and os.access(self.root, os.W_OK)
        return (self.root if self.root and has_folder else state_folder(self.name)) / FILE_NAME

    def tenant(self, name: str, config: Config) -> Tenant:
        facts = self.open(name)
        if facts.writable:
            return Tenant(facts)
        state = locate([config.state or str(state_folder(self.name) / "state")], config)
        if not (engine := state.open(name)).writable:
            raise HoplineError(
                f"The state graph {state.name} is read-only. Give 'state' a store that can be written."
            )
        return Tenant(facts, engine)


def locate(graphs: Sequence[str], config: Config) -> Location:
    first = graphs[0]
    if any(_MISTYPED_URL.match(each) and not Path(each).exists() for each in graphs):
        # Taken for a path, its password would be quoted in errors, and become the name of a folder.
        raise HoplineError(
            "The graph looks like a mistyped URL. Write it as SCHEME://HOST, with two slashes."
        )
    if len(graphs) > 1:
        if odd := [
            each for each in graphs if each.startswith("demo:") or _URL.match(each) or is_store(Path(each))
        ]:
            raise HoplineError(
                f"Only source files can be given together, and {_without_password(odd[0])} isn't one."
            )
    elif first.startswith("demo:"):
        from hopline.packs.bundled import demo_sources

        return _temporary(first, TemporaryGraph(first, demo_sources(first.removeprefix("demo:"))))
    elif _URL.match(first):
        from hopline.engines.urls import engine_opener

        return Location(_without_password(first), engine_opener(first, config.writable, config.engine))
    elif _is_for_a_store(root := Path(first).expanduser().resolve()):
        return Location(str(root), lambda tenant: EmbeddedStore(root, tenant, config.history), root)
    return _read_on_the_spot([Path(each).expanduser() for each in graphs], config)


def _is_for_a_store(path: Path) -> bool:
    """A missing path with a source file's ending is a mistyped file, not a store to come."""
    if not path.exists():
        return not path.name.lower().endswith(_FILE_ENDINGS)
    return is_vacant(path) or is_store(path)


def _read_on_the_spot(paths: list[Path], config: Config) -> Location:
    from hopline.knowledge.backup_check import check_record
    from hopline.sources.read_files import read

    reading = read(paths, config.sources, base=Path.cwd(), check_record=check_record)
    graph = TemporaryGraph(", ".join(map(str, paths)), reading.sources, reading.records)
    # A guess about a file is worth a line even here, where there is no load report.
    notes = [*reading.warnings, *(note for note in reading.assumed if "; if not, set" in note)]
    return _temporary(" ".join(str(path.resolve()) for path in paths), graph, notes)


def _temporary(name: str, graph: TemporaryGraph, notes: Sequence[str] = ()) -> Location:
    def open_tenant(tenant: str) -> Engine:
        if tenant != DEFAULT_TENANT:
            raise HoplineError(
                f"{name} is read on the spot, so it has no tenant '{tenant}'. Load it into a store."
            )
        return graph

    return Location(name, open_tenant, notes=notes)


def _without_password(url: str) -> str:
    return re.sub(r"://.*@", "://", url).partition("?")[0]
