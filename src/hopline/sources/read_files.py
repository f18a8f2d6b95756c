"""Reads files and folders into sources."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.batches import FROM, KEY, TO, EdgeBatch, Source
from hopline.core.errors import FileError, HoplineError
from hopline.core.phrases import counted
from hopline.core.records import Record
from hopline.sources.already_loaded import Stored
from hopline.sources.credential_mask import mask_credentials
from hopline.sources.dangling_keys import dangling_keys
from hopline.sources.deployed import Deployed
from hopline.sources.detection import detect
from hopline.sources.file import STRANGER, EmptyFile, File, Load, NotASource, Reading
from hopline.sources.format import Format
from hopline.sources.hubs import attribute_hubs
from hopline.sources.joins import join
from hopline.sources.lookalikes import lookalikes, namesakes, renumbered
from hopline.sources.near_misses import UNREAD_SUFFIXES
from hopline.sources.options import ReadOptions
from hopline.sources.paths_to_files import find_files
from hopline.sources.registry import known_formats
from hopline.sources.tables import headings
from hopline.sources.tables.neo4j import data_files
from hopline.sources.vocabulary import some

_LINKING_FORMATS = frozenset({"edges", "triples", "table", "parent-child"})
_ILLUSTRATING_FORMATS = frozenset({"dot", "rdf"})


def read(
    paths: Sequence[Path],
    options: ReadOptions,
    *,
    base: Path,
    progress: Callable[[str], None] | None = None,
    stored: Stored | None = None,
    check_record: Callable[[Record], None] | None = None,
    names: Mapping[Path, str] | None = None,
    is_unchanged: Callable[[File], bool] = lambda file: False,
    top: Path | None = None,
    deployed_before: Deployed | None = None,
) -> Reading:
    """Reads everything, or raises `FileError`.

    Sources are named by their paths from `base`. `names` gives another name to a file that stands for something
    else, such as standard input or a URL. A file that `is_unchanged` is passed over.
    """
    if not paths:
        raise HoplineError("Name at least one file or folder to load.")
    formats = known_formats().values()
    load = Load(
        options,
        base.resolve(),
        check_record,
        stored or Stored(),
        names={path.resolve(): name for path, name in (names or {}).items()},
        estate_formats=frozenset(one.name for one in formats if one.joins_by_name),
        suffixes=frozenset(UNREAD_SUFFIXES).union(*(one.suffixes for one in formats)),
        top=top,
        deployed_before=deployed_before or Deployed(),
    )
    files: list[File] = []
    try:
        with load.cleanup:
            files = find_files(paths, load)
            changed = [file for file in files if not is_unchanged(file)]
            _read_files(changed, load, progress or (lambda message: None))
    except FileError as error:
        name = load.name_of(Path(error.path))
        was_found = any(file.name == name and not file.named for file in files)
        way_round = " If the file is no source, list it under sources.exclude." * was_found
        raise FileError(name, error.cause + way_round, error.line) from None
    pa.default_memory_pool().release_unused()
    reading = load.reading
    if not reading.sources and not reading.records and not load.restores and changed == files:
        notes = sorted((note.rstrip(".") for note in reading.skipped), key=lambda one: one.endswith(STRANGER))
        skipped = f" Skipped {counted(len(reading.skipped), 'file')}: {some(notes, 3)}."
        name = load.names.get(paths[0].resolve(), str(paths[0]))
        raise FileError(name, f"It holds no sources.{skipped if reading.skipped else ''}")
    return reading


def _read_files(files: list[File], load: Load, progress: Callable[[str], None]) -> None:
    groups: dict[object, list[File]] = defaultdict(list)
    recognised = [part for file in _recognised(files, progress) for part in _unpacked(file)]
    for file in _without_strays(recognised, load):
        groups[_reader(known_formats()[file.format])].append(file)
    load.stored.forget(file.name for file in files)
    restored: list[Source] = []
    for format_ in known_formats().values():
        if group := groups.pop(_reader(format_), None):
            sources = restored if format_.name == "hopline" else load.reading.sources
            sources.extend(_sources(format_, group, progress))
            load.stored.forget(source.name for source in sources)
    # Later sources win, so the order is the user's and not the readers'.
    order = {file.name: position for position, file in enumerate(files)}
    load.reading.sources.sort(
        key=lambda source: order.get(source.name, order.get(_first_file(source), len(order)))
    )
    for source in load.reading.sources:
        _check_keys(source)
        if pack := known_formats()[source.format].pack:
            source.details["pack"] = pack
            mask_credentials(source, load)
    for finish in dict.fromkeys(one.after_reading for one in known_formats().values()):
        if finish:
            finish(load)
    join(load)
    for report in load.when_joined:
        report()
    _warn_of_no_edges(load.reading)
    sources = load.reading.sources
    load.reading.renumbered = list(renumbered(sources, load.stored))
    load.reading.warnings += [
        *attribute_hubs(sources),
        *lookalikes(sources),
        *dangling_keys(sources, load.stored),
        *namesakes(sources, load.stored),
        *load.reading.renumbered,
    ]
    fresh = {source.name for source in sources}
    load.reading.restored = {source.name for source in restored} - fresh
    sources[:0] = [source for source in restored if source.name not in fresh]


def _first_file(source: Source) -> str:
    return str(next(iter(source.details.get("files", ())), ""))


def _reader(format_: Format) -> object:
    """What tells the formats whose files are read as one group."""
    return format_.read_together or format_.read


def _recognised(files: list[File], progress: Callable[[str], None]) -> list[File]:
    """The files that are sources, each with its format."""
    has_compose = False
    refused: dict[File, FileError] = {}
    for file in files:
        progress(f"Looking at {file.name}")
        try:
            file.format = detect(file).name
        except FileError as error:
            if not (file.tolerant or isinstance(error, NotASource)):
                raise
            is_overlay = has_compose and file.named and file.suffix in (".yaml", ".yml")
            if not (is_overlay and isinstance(error, EmptyFile)):
                file.take_back_notes()
                refused[file] = error
                continue
            file.format = "compose"
        has_compose = has_compose or (file.format == "compose" and file.named)
    claimed = _with_header_files(files)
    for file, refusal in refused.items():
        if file.path not in claimed:
            file.give_up(refusal)
    return [file for file in files if file not in refused and file.path not in claimed]


def _unpacked(file: File) -> list[File]:
    """The file, or those of the tables in it that are sources. A workbook often has notes and charts too."""
    if (unpack := known_formats()[file.format].unpack) is None:
        return [file]
    try:
        parts = unpack(file)
        refused = {part: error for part in parts if (error := _recognise_part(part))}
        if len(refused) == len(parts):
            raise next(iter(refused.values()), EmptyFile(file.path, "It holds no data."))
    except FileError as error:
        file.give_up(error)
        return []
    for part, refusal in refused.items():
        part.skip(refusal.cause)
    # A sheet that has been removed or renamed takes its facts with it.
    earlier = [name for name in file.load.stored.formats if f"{name}/".startswith(f"{file.name}/")]
    file.load.reading.emptied.update(earlier)
    file.load.stored.forget(earlier)
    return [part for part in parts if part not in refused]


def _recognise_part(part: File) -> NotASource | None:
    try:
        part.format = detect(part).name
    except NotASource as error:
        return error
    return None


def _without_strays(files: list[File], load: Load) -> list[File]:
    """A repository is full of fixtures, seeds and diagrams that are no part of its graph."""
    is_estate = (known_formats()[file.format].pack for file in files if file.format != "repository")
    if not any(is_estate) and not any(file.tolerant for file in files):
        return files
    has_links = bool({*(file.format for file in files), *load.stored.formats.values()} & _LINKING_FORMATS)
    kept = []
    for file in files:
        is_deep = (file.whole or file).path.parent != file.root
        if is_deep and file.format in _ILLUSTRATING_FORMATS:
            file.skip("a graph of its own. Name it to load it")
        elif is_deep and _is_unlinked(file, has_links=has_links):
            file.skip("a table that nothing links to. Name it to load it")
        else:
            kept.append(file)
    return kept


def _is_unlinked(file: File, *, has_links: bool) -> bool:
    if file.format == "services":
        return not file.header.has([*headings.DEPENDENCIES, *headings.OWNER])
    return file.format == "nodes" and not has_links and not file.header.has(["label", headings.NEEDS])


def _with_header_files(files: list[File]) -> set[Path]:
    """neo4j-admin lets a table's header stand in a file of its own."""
    headers = [file for file in files if file.format == "neo4j-csv"]
    return {part.path for header in headers for part in data_files(header)}


def _sources(format_: Format, files: list[File], progress: Callable[[str], None]) -> Iterable[Source]:
    if format_.read_together:
        progress(f"Reading {some(file.name for file in files)}")
        with _naming(files[0]):
            yield from (_checked_source(one, files[0]) for one in format_.read_together(files))
        return
    assert format_.read
    for file in files:
        progress(f"Reading {file.name}")
        try:
            with _naming(file):
                yield _checked_source(format_.read(file), file)
        except FileError as error:
            file.give_up(error)


def _checked_source(given: object, file: File) -> Source:
    if not isinstance(given, Source):
        cause = f"The {file.format} reader gave a {type(given).__name__}, but must return file.source(facts)."
        raise FileError(file.path, cause)
    return given


@contextmanager
def _naming(file: File) -> Iterator[None]:
    """Faults of a file that only show once its values are stored."""
    try:
        yield
    except RecursionError:
        raise FileError(file.path, "It is nested too deeply.") from None
    except UnicodeEncodeError:
        raise FileError(
            file.path, "Its name isn't UTF-8, or it holds an escape that is half of a Unicode character."
        ) from None


def _check_keys(source: Source) -> None:
    for batch in source.batches:
        for name in (FROM, TO) if isinstance(batch, EdgeBatch) else (KEY,):
            if batch.table[name].type != pa.string():
                raise FileError(source.name, "An id holds an escape that is half of a Unicode character.")
            if pc.any(pc.equal(batch.table[name], "")).as_py():
                raise FileError(source.name, "An id, or a reference to one, is empty.")


def _warn_of_no_edges(reading: Reading) -> None:
    bare = [one for one in reading.sources if not any(isinstance(batch, EdgeBatch) for batch in one.batches)]
    # An advisory meets its packages when a question is asked.
    for source in (one for one in bare if one.format != "osv"):
        # In a repository one Compose file may only add to another, and the report says what has no edges.
        is_whole = known_formats()[source.format].whole and not (reading.found and source.format == "compose")
        if len(bare) == len(reading.sources) or is_whole:
            more = source.details.get("inferable")
            hint = f" --infer would add {more:,} from the addresses in it." if more else ""
            if source.format == "nodes":
                hint = " Head a column of dependencies depends_on, or map a column under sources.tables."
            reading.warnings.append(f"{source.name}: it has no edges, so it shows no connections.{hint}")
