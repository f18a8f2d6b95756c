"""Reads a repository at two revisions, and works out what the difference puts at risk."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from pydantic import BaseModel

from hopline.core.arrays import numbers
from hopline.core.batches import Edge, Node, Origin, Source, batched
from hopline.core.errors import FileError, HoplineError
from hopline.core.forbidden_edges import ForbiddenEdge
from hopline.core.limits import Limits
from hopline.core.policy import Caller
from hopline.core.results import Result
from hopline.engines.embedded.temporary_graph import TemporaryGraph
from hopline.engines.reader import Move
from hopline.engines.tenant import Tenant
from hopline.files.yaml import load_document
from hopline.knowledge.entity_lookup import by_id
from hopline.packs.bundled.ops.change import at_risk, change_sentence, unmatched_values
from hopline.packs.bundled.ops.estate import TIER, has_tiers
from hopline.risk.comparison import RevisionDifference
from hopline.risk.lock_changes import is_idle_lock, services_relocked
from hopline.risk.revisions import Repository
from hopline.risk.rules import Finding, of_the_dependencies, of_the_services, untestable
from hopline.risk.scratch_copy import ScratchCopy
from hopline.risk.snapshot import Dependency, Snapshot, only_in
from hopline.risk.standing_changes import OWNERS, changes_said, left_without
from hopline.sources.deployed import Deployed
from hopline.sources.discovery.code_owners import CODEOWNERS_FILES
from hopline.sources.discovery.corrections import CONFIGURATION
from hopline.sources.discovery_options import Corrections
from hopline.sources.file import Reading
from hopline.sources.options import ReadOptions
from hopline.sources.packages.bill import LOCK_FILES
from hopline.sources.read_files import read
from hopline.sources.vocabulary import HOP_MARKS, OWNS, VIA, present
from hopline.tools.definition import Paged
from hopline.traversal.citations import cite
from hopline.traversal.paths import edges_shown
from hopline.traversal.view import View

# A rule must see every service at risk, however far away and however many there are.
_ALL_ROWS = Paged.model_construct(limit=10**9, offset=0)
_PATIENT = Limits(seconds=600)
_MOST_BROKEN_FILES = 5


@dataclass(frozen=True)
class RiskRequest:
    """What to compare, and the rules to hold the change to."""

    folder: Path
    base: str
    head: str | None
    """None is the working tree."""
    fail_on: Collection[str]
    forbidden: Sequence[ForbiddenEdge]
    options: ReadOptions
    caller: Caller
    has_own_settings: bool = False
    """Whether `options` came from the repository's own hopline.yaml."""


class _OwnRules(BaseModel):
    forbid: list[ForbiddenEdge]


@dataclass(frozen=True)
class Assessment:
    result: Result
    failures: list[Finding]
    warnings: list[Finding]
    """New cycles and dangling dependencies that `fail_on` doesn't name."""

    @property
    def sentence(self) -> str:
        said = [change_sentence(self.result)] if self.result.total else []
        return " ".join(filter(None, [*said, self.result.message, self.result.hint]))


def assess(request: RiskRequest) -> Assessment:
    """Raises `HoplineError` where git can't give both revisions, or a source of the head is broken."""
    started, repository = perf_counter(), Repository(request.folder)
    base = repository.merge_base(request.base, request.head or "HEAD")
    head = request.head and repository.commit(request.head)
    if not head:
        repository.refuse_conflicts()
    edited = [new.path for _, new in repository.differences(base, head)]
    options = _options_for_both(request, edited)
    with TemporaryDirectory(prefix="hopline-risk-", ignore_cleanup_errors=True) as scratch:
        copy = ScratchCopy(repository, Path(scratch), base)
        at_base, notes = _read_the_base(copy, options, edited)
        files = copy.move_to(head)
        at_head = _read(copy, options, edited, deployed_before=at_base.deployed) if files else at_base
        before, after = (
            [one for one in side.sources if one.format not in LOCK_FILES] for side in (at_base, at_head)
        )
        if not (before or after):
            cure = " To read the whole repository, give -g its top folder." if repository.prefix else ""
            raise HoplineError(
                f"Hopline finds no services in {repository.folder}, at the base or at the head.{cure}"
            )
        difference = RevisionDifference(
            Snapshot(_view(before, request)),
            Snapshot(_view(after, request)),
            files,
            copy,
            relocked=services_relocked(at_base.sources, at_head.sources),
            lost_hosts=at_base.deployed.given_up_by(at_head.deployed).names,
            links=at_base.links | at_head.links,
        )
        forbidden = _all_rules(request.forbidden, copy, repository.way_up)
        result = _at_risk(difference, after, request, [*notes, *untestable(forbidden, difference.head)])
        findings = list(of_the_dependencies(difference, forbidden))
        if not files:
            place = f" under {repository.prefix}" if repository.prefix else ""
            sides = f"{request.head or 'the working tree'} and where it left {request.base}"
            result.message = f"Nothing differs{place} between {sides}."

    findings += (each for each in of_the_services(result.rows, difference) if each.rule in request.fail_on)
    failures = [each for each in findings if each.rule in (*request.fail_on, "forbidden")]
    warnings = [each for each in findings if each not in failures]
    result.values |= {
        "base": base,
        "head": head,
        "failures": [each.as_json() for each in failures],
        "warnings": [each.as_json() for each in warnings],
    }
    result.tool, result.elapsed_ms = "change_impact", round((perf_counter() - started) * 1000, 3)
    return Assessment(result, failures, warnings)


def _options_for_both(request: RiskRequest, edited: Sequence[str]) -> ReadOptions:
    """Where the change edits the repository's own corrections, each revision is read with those that it has."""
    if request.has_own_settings and CONFIGURATION in edited:
        return request.options.model_copy(update={"corrections": Corrections()})
    return request.options


def _all_rules(given: Sequence[ForbiddenEdge], copy: ScratchCopy, way_up: str) -> list[ForbiddenEdge]:
    """The repository's own hold wherever the command is run from, and a change can't pass by taking one out."""
    rules = list(given)
    for path in dict.fromkeys([CONFIGURATION, way_up + CONFIGURATION]):
        rules += _rules_in(copy.after(path))
        with suppress(FileError):  # The change may be the one that mends the file.
            rules += _rules_in(copy.before(path))
    tests = {rule.model_dump_json(exclude={"reason"}): rule for rule in reversed(rules)}
    return list(reversed(tests.values()))


def _rules_in(path: Path) -> Sequence[ForbiddenEdge]:
    """A configuration's `forbid:`. Its packs aren't loaded, since they may be code."""
    if not path.is_file():
        return ()
    document = load_document(path)
    has_rules = isinstance(document.value, dict) and document.value.get("forbid")
    return document.parse(_OwnRules).forbid if has_rules else ()


def _read(
    copy: ScratchCopy,
    options: ReadOptions,
    edited: Sequence[str],
    passing_over: Sequence[str] = (),
    deployed_before: Deployed | None = None,
) -> Reading:
    folder = copy.folder
    git = options.git.model_copy(update={"history": False})
    exclude = (*options.exclude, *(f"/{path}" for path in passing_over))
    try:
        return read(
            [folder],
            options.model_copy(update={"git": git, "exclude": exclude}),
            base=folder,
            is_unchanged=is_idle_lock(edited),
            top=copy.top,
            deployed_before=deployed_before,
        )
    except FileError as error:
        # The folder holds no sources, as it may before the first service or after the last.
        if folder / error.path == folder:
            return Reading()
        raise


def _read_the_base(
    copy: ScratchCopy, options: ReadOptions, edited: Sequence[str]
) -> tuple[Reading, list[str]]:
    """The change may be the one that mends a broken file, so that mustn't stop it."""
    broken: list[str] = []
    while True:
        try:
            notes = [
                f"{path} can't be read at the base, so all that it says counts as added." for path in broken
            ]
            return _read(copy, options, edited, broken), notes
        except FileError as error:
            if error.path in broken or len(broken) == _MOST_BROKEN_FILES:
                raise HoplineError(f"At the base: {error}") from None
            broken.append(error.path)


def _view(sources: Sequence[Source], request: RiskRequest) -> View:
    return View(Tenant(TemporaryGraph(str(request.folder), sources)), request.caller, _PATIENT)


def _at_risk(
    difference: RevisionDifference, sources: list[Source], request: RiskRequest, notes: list[str]
) -> Result:
    """Walks the head's graph, with what was lost put back, so that whatever needed it is reached and told."""
    view = difference.head.view
    if lost := list(_removed_facts(difference)):
        view = _view([Source("the base", "repository", batched(lost)), *sources], request)
    touched, unmatched = difference.touched()
    starts = {entity.node: touched[unit] for unit, entity in by_id(view, touched).items()}
    added = list(only_in(difference.head, difference.base))
    removed = list(only_in(difference.base, difference.head))
    values = {"files_count": len(difference.files), "edges_added": added, "edges_removed": removed}
    with edges_shown(view.reader) as edges:
        result = at_risk(view, starts, _ALL_ROWS, view.max_depth, values | unmatched_values(unmatched))
    for row in result.rows:
        row |= {"added": True} if row["id"] in difference.added else {}
        row |= {"removed": True} if row["id"] in difference.removed else {}

    result.citations = cite(view, result.rows, edges)
    if "critical" in request.fail_on and not has_tiers(view):
        notes = [*notes, "No service has a tier, so none counts as critical."]
    if not (result.total or touched) and all(map(_is_about_owners, unmatched)):
        result.message = "The change touches no service."  # Each file is accounted for, so this is no gap.
    notes = [*changes_said(difference), *notes]
    result.message = " ".join(filter(None, [result.message, *notes, *view.caveats])) or None
    return result


def _is_about_owners(path: str) -> bool:
    return path.replace("../", "") in CODEOWNERS_FILES


def _removed_facts(difference: RevisionDifference) -> Iterator[Node | Edge]:
    base = difference.base
    for node_id in sorted(difference.removed):
        thing = base.things[node_id]
        yield Node(*thing.ref, thing.properties)
    for key, hop in base.edges.items():
        source, relation, target = key
        is_out_of_reach = target in difference.removed or difference.names_lost_by(target)
        if key in difference.lost_selections or (is_out_of_reach and key not in difference.head.edges):
            properties = present(**{name: hop.get(name) for name in (*HOP_MARKS, VIA)})
            yield Edge(base.things[source].end, relation, base.things[target].end, properties, _origin(hop))
    for node_id in left_without(TIER, difference):
        thing = base.things[node_id]
        yield Node(*thing.ref, {TIER: thing.properties[TIER]})
    reader = base.view.reader
    for node_id, entity in by_id(base.view, {*difference.removed, *left_without(OWNERS, difference)}).items():
        owning = reader.expand(numbers([entity.node]), Move(incoming=frozenset({OWNS})))
        for owner in reader.identify(owning.reached):
            yield Node(*owner)
            yield Edge(Node(*owner).end, OWNS, base.things[node_id].end)


def _origin(hop: Dependency) -> Origin | None:
    return Origin(hop["file"], hop["line"]) if hop["file"] else None
