"""Terraform and Terragrunt: a module or a resource needs those that it refers to.

Only the outline of a file is read, which is its top-level blocks and the references in them.
"""

from __future__ import annotations

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from hopline.core.batches import End, Node
from hopline.sources.discovery.addresses import AddressFinder
from hopline.sources.discovery.comments import BOTH, without_comments
from hopline.sources.discovery.conventions import Conventions, fits
from hopline.sources.discovery.findings import Definition, Findings, Link, Place, Platform
from hopline.sources.discovery.settings_files import settings_in_lines
from hopline.sources.discovery.tree import Tree, matches_with_lines, resolved
from hopline.sources.vocabulary import SERVICE, VIA

TERRAFORM_RESOURCE = "TerraformResource"
_BLOCK_START = re.compile(r'^(\w+)(?: +"?([\w-]+)"?)?(?: +"?([\w-]+)"?)? *\{', re.MULTILINE)
_REFERENCE = re.compile(r"(?<![\w.-])((?:data\.)?[a-z]\w*\.[A-Za-z_][\w-]*)")
_LOCAL_VALUE = re.compile(r"^(?: {1,2}|\t)([\w-]+) *=", re.MULTILINE)
_OWN_NAME = re.compile(
    r'^(?: {1,2}|\t)(?:name|function_name|identifier|bucket|cluster_id) *= *"([\w-]+)"', re.MULTILINE
)
_FOLDER = re.compile(
    r'\b(source|source_dir|source_path|config_path) *= *"(?:\$\{path\.module\}/|(?=\.))([^"$]*)"'
)
_SOURCE = re.compile(r'\bsource *= *"([^"?]*)')
_SAYS_NOTHING = frozenset({"this", "main", "default", "example", "primary", "app"})


@dataclass(eq=False)
class _Block:
    address: str
    """What others refer to it by, such as `module.db` or `aws_sqs_queue.jobs`."""
    start: Place
    text: str

    @property
    def kind(self) -> str:
        return self.address.partition(".")[0]

    def argument_at(self, place: Place) -> str:
        return self.text.split("\n")[place.line - self.start.line].partition("=")[0].strip()

    def folders(self) -> list[str]:
        return [
            resolved(posixpath.dirname(self.start.path), match[2]) for match in _FOLDER.finditer(self.text)
        ]


def read_terraform(tree: Tree, finder: AddressFinder, findings: Findings) -> None:
    modules: dict[str, dict[str, _Block]] = defaultdict(dict)
    for path in tree.named("*.tf", "*.tofu"):
        findings.used.add(path)
        modules[posixpath.dirname(path)] |= {block.address: block for block in _blocks(path, tree.text(path))}
    # What a called module holds is the inside of one unit.
    calls = (block for blocks in modules.values() for block in blocks.values() if block.kind == "module")
    called = {
        folder
        for block in calls
        for folder in block.folders()
        if not block.start.path.startswith(f"{folder}/")
    }
    roots = [blocks for folder, blocks in modules.items() if folder not in called]
    ends = _define([block for blocks in roots for block in blocks.values()], tree, finder, findings)
    for blocks in roots:
        for block in filter(ends.__contains__, blocks.values()):
            holders = finder.conventions.table.terraform_attachments.get(block.kind, ())
            for other, place in _needs(block, blocks, {block}):
                pair = (other, block) if block.argument_at(place) in holders else (block, other)
                findings.links.append(
                    Link(ends[pair[0]], ends[pair[1]], place, {VIA: "a Terraform reference"})
                )
    _read_terragrunt(tree, findings)


def _blocks(path: str, text: str) -> Iterator[_Block]:
    text = without_comments(text, BOTH)
    for match, line, body in _sections(_BLOCK_START, text):
        keyword, first, second = match.groups()
        if keyword == "locals":
            for value, offset, expression in _sections(_LOCAL_VALUE, body):
                yield _Block(f"local.{value[1]}", Place(path, line + offset - 1), expression)
        elif keyword in ("module", "resource", "data"):
            parts = (first, second) if keyword == "resource" else (keyword, first, second)
            yield _Block(".".join(filter(None, parts)), Place(path, line), body)


def _sections(start: re.Pattern[str], text: str) -> Iterator[tuple[re.Match[str], int, str]]:
    """Each match, its line, and the text from its end to the next one."""
    found = list(matches_with_lines(start, text))
    ends = [match.start() for match, _ in found[1:]]
    for (match, line), end in zip(found, [*ends, len(text)], strict=False):
        yield match, line, text[match.end() : end]


def _is_a_unit(block: _Block, conventions: Conventions) -> bool:
    if block.kind != "module":
        return fits(block.kind, conventions.table.terraform_services)
    return not any(
        fits(source, conventions.table.terraform_setup) for source in _SOURCE.findall(block.text)[:1]
    )


def _define(blocks: list[_Block], tree: Tree, finder: AddressFinder, findings: Findings) -> dict[_Block, End]:
    """A unit goes by its own name, unless that says nothing or another has it. Then it goes by its address."""
    units = [block for block in blocks if _is_a_unit(block, finder.conventions)]
    namesakes = Counter(address.partition(".")[2] for address in {block.address for block in units})
    ends = {}
    for block in units:
        name = block.address.partition(".")[2]
        key = name if name and namesakes[name] == 1 and name not in _SAYS_NOTHING else block.address
        definition = Definition(key, Platform.TERRAFORM, block.start, variant="terraform")
        definition.aliases = [block.address, *_OWN_NAME.findall(block.text)[:1]]
        definition.reads = [
            folder for folder in block.folders() if folder in tree.folders and folder not in tree.roots
        ]
        settings = list(settings_in_lines(block.text, block.start))
        definition.labels = [one for one in settings if re.fullmatch(r"[\w@ -]+", one.value)]
        definition.clues.addresses = [
            one for one in finder.clues(settings, {}).addresses if one.port or ".svc" in one.host
        ]
        findings.definitions.append(definition)
        ends[block] = definition.end
    for block in blocks:
        if block not in ends and block.kind not in ("local", "data"):
            name = block.address.removeprefix("module.")
            findings.plumbing.append((Node(TERRAFORM_RESOURCE, block.address, name), None))
            ends[block] = End(TERRAFORM_RESOURCE, block.address)
    return ends


def _needs(block: _Block, blocks: dict[str, _Block], seen: set[_Block]) -> Iterator[tuple[_Block, Place]]:
    """A local value or a data source only passes a reference on."""
    for match, line in matches_with_lines(_REFERENCE, block.text):
        if (other := blocks.get(match[1])) and other not in seen:
            seen.add(other)
            place = Place(block.start.path, block.start.line + line - 1)
            if other.kind in ("local", "data"):
                yield from ((target, place) for target, _ in _needs(other, blocks, seen))
            else:
                yield other, place


def _read_terragrunt(tree: Tree, findings: Findings) -> None:
    stacks = {posixpath.dirname(path): path for path in tree.named("terragrunt.hcl")}
    for folder, path in stacks.items():
        text = without_comments(tree.text(path), BOTH)
        if not re.search(r"\b(source|config_path|paths) *=", text):
            continue
        stack = Definition(
            posixpath.basename(folder), Platform.TERRAFORM, Place(path, 1), "terraform", manifests=[folder]
        )
        findings.definitions.append(stack)
        for match, line in matches_with_lines(
            re.compile(r'"(?:\$\{get_terragrunt_dir\(\)\}/)?(\.[^"]*)"'), text
        ):
            if (other := resolved(folder, match[1])) in stacks:
                target = End(SERVICE, posixpath.basename(other))
                findings.links.append(Link(stack.end, target, Place(path, line), {VIA: "dependency"}))
