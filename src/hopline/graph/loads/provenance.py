"""How a source was loaded, kept with it so that it can be loaded again in the same way."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from hopline.core.batches import Source
from hopline.core.errors import HoplineError
from hopline.core.records import STALE, Record
from hopline.graph.config import Config
from hopline.sources.download import is_url
from hopline.sources.file import source_name

PROVENANCE = "provenance"
"""Its key in a source's details."""
OPTIONS_THAT_REACH_OUT = ("root", "render")
"""With these a load reads more than lies below its inputs."""


class Provenance(BaseModel):
    """This is a stored format: a field may be added, with a default, but none changed."""

    model_config = ConfigDict(extra="allow", defer_build=True)

    load: str = ""
    """The same for the sources that were loaded together. They may refer to each other, so they are synced together."""
    companions: int = 0
    """How many sources that load gave."""
    inputs: list[str] = []
    """The files, folders or URL that were named and gave this source. Paths are named as sources are."""
    options: dict[str, Any] = {}
    """Those given with the load itself."""
    configured: dict[str, Any] = {}
    """Those that the configuration gave."""
    configuration: str | None = None
    """The hopline.yaml that gave them, named as sources are. None for any other configuration."""
    token_env: str | None = None
    """The variable that holds a URL's bearer token."""
    inputs_state: str | None = None
    """A digest that stays the same while nothing that the whole load read has changed."""
    file_state: str | None = None
    file_content: str | None = None
    """The same for the source's one file: by its size and times, and by its bytes."""
    failure: str | None = None

    @classmethod
    def of(cls, source: Record) -> Self:
        """A source from before this was kept has no inputs: its files alone could give another graph."""
        details = source.body["details"]
        if PROVENANCE in details:
            stored = cls.model_validate(details[PROVENANCE])
            # A server's load that was interrupted stored only part of what the fingerprints stand for.
            return stored.without_fingerprints() if details.get("unfinished") else stored
        return cls()

    def without_fingerprints(self) -> Self:
        return self.model_copy(update=dict.fromkeys(("inputs_state", "file_state", "file_content")))

    def harmless(self) -> Provenance:
        """An export may come from anywhere. It mustn't make a later sync fetch a URL, send a token or run a program."""

        def local(options: Mapping[str, Any]) -> dict[str, Any]:
            return {name: value for name, value in options.items() if name not in OPTIONS_THAT_REACH_OUT}

        return Provenance(
            load=self.load,
            inputs=[address for address in self.inputs if not is_url(address)],
            options=local(self.options),
            configured=local(self.configured),
        )

    def stored_in(self, source: Record, **body: Any) -> Record:
        """The source's record with this in it. A stale one is filed as such, so that answers find it cheaply."""
        details = {**source.body["details"], PROVENANCE: self.as_details()}
        return replace(
            source, body={**source.body, **body, "details": details}, subject=STALE * bool(self.failure)
        )

    def as_details(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)


def make_portable(source: Source) -> None:
    """For a source on its way into an export, or out of one."""
    if PROVENANCE in source.details:
        try:
            stored = Provenance.model_validate(source.details[PROVENANCE])
        except ValidationError:
            raise HoplineError(f"The export is damaged: see how source {source.name} was loaded.") from None
        source.details = {**source.details, PROVENANCE: stored.harmless().as_details()}


def configured_by(config: Config, base: Path) -> Provenance | None:
    """What a configuration gives a load. None where there is no configuration at all."""
    if (settings := config.source_settings) is None:
        return None
    return Provenance(
        configured=settings, configuration=config.found_at and source_name(config.found_at, base)
    )


def remembered(earlier: Iterable[Provenance], now: Provenance | None, base: Path) -> Provenance:
    """The options of a reload, before its own are added. `now` has the configuration's, and is None if there is none.

    A setting that the configuration has since lost still holds, so a reload from another folder drops no edges.
    But an alias, table or correction is meant to go if it was taken out, or if its whole file was.
    """
    found = Provenance()
    for each in earlier:
        is_deleted = each.configuration is not None and not (base / each.configuration).exists()
        is_out_of_sight = now is None and not is_deleted
        found.options |= each.options
        found.configured |= {
            name: value
            for name, value in each.configured.items()
            if is_out_of_sight or not isinstance(value, dict | list)
        }
        found.configuration = each.configuration if is_out_of_sight else None
    if now is not None:
        found.configured |= now.configured
        found.configuration = now.configuration
    return found
