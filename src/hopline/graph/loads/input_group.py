"""The inputs of a load that share their options. It reads those that changed, and notes how each was read."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from hopline.core.batches import Source
from hopline.core.errors import FileError
from hopline.core.phrases import listed
from hopline.core.records import Record
from hopline.core.values import encode
from hopline.engines.protocol import Progress
from hopline.graph.loads.fingerprints import content_of, state_of
from hopline.graph.loads.inputs import Input
from hopline.graph.loads.provenance import (
    OPTIONS_THAT_REACH_OUT,
    PROVENANCE,
    Provenance,
    make_portable,
    remembered,
)
from hopline.knowledge.backup_check import check_record
from hopline.sources.already_loaded import Stored
from hopline.sources.drift import TRACE_FORMATS
from hopline.sources.file import STRANGER, File, Reading
from hopline.sources.options import ReadOptions
from hopline.sources.read_files import read
from hopline.sources.registry import known_formats


@dataclass
class InputGroup:
    inputs: list[Input]
    settings: Provenance
    records: Mapping[str, Record]
    base: Path
    kept_options: Mapping[str, Any]
    """Those that come from an earlier load alone."""
    unchanged: dict[str, Provenance] = field(default_factory=dict)
    """By name, the sources that needed no reading."""
    _fingerprints: dict[str, dict[str, str | None]] = field(default_factory=dict)

    def read(self, stored: Stored, progress: Progress) -> Reading:
        state, earlier = self._state, self._earlier
        if (
            state
            and earlier
            and self._is_whole(earlier)
            and {e.inputs_state for e in earlier.values()} == {state}
        ):
            self.unchanged = {
                name: each.model_copy(update={"failure": None}) for name, each in earlier.items()
            }
            return Reading()
        reading = read(
            [each.path for each in self.inputs],
            ReadOptions.model_validate(self._options),
            base=self.base,
            progress=progress,
            stored=stored,
            check_record=check_record,
            names={each.path: each.name for each in self.inputs if each.is_copy},
            is_unchanged=self._is_unchanged,
        )
        self._note(reading)
        return reading

    def spoiled(self, reading: Reading, gone: Collection[str]) -> Iterator[FileError]:
        """A fault for each file that gave facts last time, and is still there but can't be read."""
        used = {file for source in reading.sources for file in source.details.get("files", ())}
        # A file that was named may be one that is passed over when it is only found in its folder.
        for name in (name for name, each in self._earlier.items() if name not in each.inputs):
            body = self.records[name].body
            # A source's other files, such as a lock file's manifest, aren't sources. Compose overlays are.
            files = body["details"].get("files", [])[: None if body["format"] == "compose" else 1]
            for file in files:
                if name not in gone and file not in used and (error := reading.unreadable.get(file)):
                    cause = "Its format is no longer recognised" if error.cause == STRANGER else error.cause
                    advice = "If it is no longer a source, unload it."
                    yield FileError(file, f"{cause.rstrip('.')}. {advice}", error.line)

    @property
    def _options(self) -> dict[str, Any]:
        return self.settings.configured | self.settings.options

    @cached_property
    def _known(self) -> dict[str, Provenance]:
        return {name: Provenance.of(record) for name, record in self.records.items()}

    @cached_property
    def _earlier(self) -> dict[str, Provenance]:
        """The sources that these inputs gave last time."""
        addresses = {each.address for each in self.inputs}
        return {name: each for name, each in self._known.items() if addresses.intersection(each.inputs)}

    def _wider_load(self, names: Iterable[str]) -> tuple[str, list[str]]:
        """The id and inputs of an earlier load that gave one of these sources, if this one repeats only part of it.

        Its sources may refer to each other, so sync must go on reading them together.
        """
        reread = (self._known[name] for name in names if name in self._known)
        for load in dict.fromkeys(each.load for each in reread if each.options == self.settings.options):
            addresses = {one for each in self._known.values() if each.load == load for one in each.inputs}
            if not all(self._inputs_of(one) or self._fetches(one) for one in addresses):
                return load, sorted(addresses)
        return "", []

    def _fetches(self, address: str) -> bool:
        return any(each.address == address for each in self.inputs)

    def _is_whole(self, earlier: Mapping[str, Provenance]) -> bool:
        """Whether none of the sources has since been taken out, or loaded in another way."""
        return all(each.companions == len(earlier) for each in earlier.values())

    @cached_property
    def _state(self) -> str | None:
        """Taken before anything is read, so that an edit made meanwhile shows next time."""
        if any(each.is_copy for each in self.inputs) or any(map(self._options.get, OPTIONS_THAT_REACH_OUT)):
            return None
        # What a repository's commits touch depends on the other sources, and a rota's shifts on the day.
        others = sorted(name for name in self.records if not self._inputs_of(name) and self._is_estate(name))
        settings = [self.settings.options, self.settings.configured, others, datetime.now(UTC).date()]
        return state_of((self.base / each.name for each in self.inputs), settings)

    def _is_estate(self, name: str) -> bool:
        format_ = known_formats().get(self.records[name].body["format"])
        return bool(format_ and format_.joins_by_name)

    def _is_unchanged(self, file: File) -> bool:
        if not file.exists:
            return False
        record = self.records.get(file.name)
        earlier = Provenance.of(record) if record else Provenance()
        state = state_of([file.path], self._options)
        # A file that is new may be no source at all, so its bytes are looked at only once it has been read.
        content = earlier.file_content
        if content and state != earlier.file_state:
            content = content_of(file.path, self._options)
        self._fingerprints[file.name] = {"file_state": state, "file_content": content}
        if content and content == earlier.file_content:
            self.unchanged[file.name] = earlier
        return file.name in self.unchanged

    def _note(self, reading: Reading) -> None:
        fresh = [source for source in reading.sources if source.name not in reading.restored]
        is_known = all(map(self._is_read_from_inputs_alone, fresh)) and not reading.restored
        load, wider_inputs = self._wider_load([*(source.name for source in fresh), *self.unchanged])
        shared = {
            "load": load or os.urandom(6).hex(),
            "companions": len(fresh) + len(self.unchanged),
            "inputs_state": self._state if is_known and not load else None,
        }
        for name in self.unchanged:
            self.unchanged[name] = self._provenance([name], wider_inputs, shared | self._fingerprints[name])
        for source in fresh:
            provenance = self._provenance(
                [source.name, *source.details.get("files", ())], wider_inputs, shared | self._own(source)
            )
            source.details[PROVENANCE] = provenance.as_details()
            if any(each.is_copy for each in self._inputs_of(source.name)):
                source.details.pop("files", None)
        for source in reading.sources:
            if source.name in reading.restored:
                make_portable(source)
        if self.kept_options:
            kept = listed(
                [f"{name}={value}" for name, value in self.kept_options.items() if _is_plain(value)]
            )
            reading.assumed.append(f"The options of the last load still hold{f': {kept}' if kept else ''}.")
        reading.warnings += (
            f"{each.name} was the source of a file, and this took its place. To keep both, give another name."
            for each in self.inputs
            if each.is_copy
            and each.name in self.records
            and "files" in self.records[each.name].body["details"]
        )
        reading.warnings += (
            f"{each.name}: its URL holds a credential, which isn't stored, so sync can't fetch it. "
            "Write ${NAME} in its place, or use --token-env."
            for each in self.inputs
            if each.is_url and not each.address
        )

    def _own(self, source: Source) -> dict[str, str | None]:
        """The fingerprints of a source that one file gives, whatever is loaded with it."""
        format_, found = known_formats()[source.format], self._fingerprints.get(source.name)
        if (
            not found
            or format_.read is None
            or format_.joins_by_name
            or len(source.details.get("files", ())) > 1
        ):
            return {}
        path = next((each.path for each in self.inputs if each.name == source.name), self.base / source.name)
        content = found["file_content"] or content_of(path, self._options)
        # If it changed while it was read, its bytes now are not those that were read.
        return (
            {**found, "file_content": content}
            if state_of([path], self._options) == found["file_state"]
            else {}
        )

    def _is_read_from_inputs_alone(self, source: Source) -> bool:
        """A Compose file or a catalog that is named by itself may bring in the files around it."""
        inputs = self._inputs_of(source.name)
        if any(each.path.is_dir() for each in inputs):
            return True
        refers_to_files = known_formats()[source.format].joins_by_name and source.format not in TRACE_FORMATS
        return bool(inputs) and not refers_to_files and len(source.details.get("files", ())) == 1

    def _inputs_of(self, *names: str) -> list[Input]:
        return [each for each in self.inputs if any(each.holds(name, self.base) for name in names)]

    def _provenance(
        self, names: Sequence[str], wider_inputs: Sequence[str], fields: Mapping[str, Any]
    ) -> Provenance:
        inputs = self._inputs_of(*names)
        # What comes from standard input or a URL is no file, though its name may look like one in a folder.
        inputs = [each for each in inputs if each.is_copy] or inputs or self.inputs
        around = [one for one in wider_inputs if (self.base / names[0]).is_relative_to(self.base / one)]
        own = [each.address for each in inputs if each.address]
        is_newly_named = names[0] in own and self._known.get(names[0], Provenance()).load != fields["load"]
        return self.settings.model_copy(
            update={
                "inputs": own if inputs[0].is_copy or is_newly_named else around or own,
                "token_env": inputs[0].token_env,
                **fields,
            }
        )


def grouped(
    inputs: Sequence[Input],
    records: Mapping[str, Record],
    base: Path,
    configured: Provenance | None,
    options: Mapping[str, Any],
) -> list[InputGroup]:
    """Each input gets the options that it had before, unless they are given anew."""
    known = {name: Provenance.of(record) for name, record in records.items()}
    files = {name for name, record in records.items() if "files" in record.body["details"]}
    groups: dict[str, InputGroup] = {}
    for each in inputs:
        same = [earlier for earlier in known.values() if each.address in earlier.inputs]
        within = (known[name] for name in known if each.holds(name, base) and each.is_copy != (name in files))
        settings = remembered(same or within, configured, base)
        settings.options |= options
        given = {**(configured.configured if configured else {}), **options}
        kept = {
            n: v
            for n, v in (settings.configured | settings.options).items()
            if n not in given or given[n] != v
        }
        key = encode([sorted(settings.options.items()), sorted(settings.configured.items())])
        groups.setdefault(key, InputGroup([], settings, records, base, kept)).inputs.append(each)
    return list(groups.values())


def _is_plain(value: object) -> bool:
    return not isinstance(value, dict | list)
