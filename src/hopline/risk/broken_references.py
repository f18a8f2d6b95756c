"""What still needs something that a change removed or renamed."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path

from hopline.core.names import fold
from hopline.risk.comparison import RevisionDifference
from hopline.risk.snapshot import Dependency, key_of
from hopline.sources.vocabulary import INFERRED, KUBERNETES_SERVICE


def dangling(difference: RevisionDifference) -> list[Dependency]:
    """Each with the line of the head that still says so."""
    head, removed = difference.head, difference.removed
    # A declared dependency outlives its target, which the head then holds as undeclared.
    found = {key: hop for key, hop in head.edges.items() if key[2] in removed}
    for key, hop in difference.base.edges.items():
        source, _, target = key
        if key in found or not head.declares(source):
            continue
        if key in difference.lost_selections:
            found[key] = hop
        elif target in removed and head.things[source].ref.label != KUBERNETES_SERVICE:
            found |= {key_of(each): each for each in _still_written(difference, hop)}
    for hop in (*_through_a_removed_service(difference), *_by_a_removed_alias(difference)):
        found |= {key_of(each): each for each in _still_written(difference, hop)}
    return [found[key] for key in sorted(found)]


def _through_a_removed_service(difference: RevisionDifference) -> Iterator[Dependency]:
    """An address is stored as an edge to the workload, so that edge outlives the Kubernetes Service that it names."""
    base, head = difference.base, difference.head
    for service, _, workload in base.edges:
        if service not in base.kubernetes_services or base.things[service].names[0] in head.cluster_names:
            continue
        for (source, _, target), hop in base.edges.items():
            is_by_address = hop.get(INFERRED) and "compose" not in (hop["file"] or "")
            if target == workload and is_by_address and head.declares(workload) and head.declares(source):
                yield hop | {"target": base.things[service].ref.name, "target_id": service}


def _by_a_removed_alias(difference: RevisionDifference) -> Iterator[Dependency]:
    """The addresses of a service that is still there, by a name that it has lost, such as its `container_name`."""
    head = difference.head
    for key, hop in difference.base.edges.items():
        source, _, target = key
        if key not in head.edges and head.declares(source) and head.declares(target):
            yield from (hop | {"target": name} for name in _lost_names_in(difference, hop))


def _still_written(difference: RevisionDifference, hop: Dependency) -> Iterator[Dependency]:
    """An address that matches nothing gives no edge, so only the text can show that it is still there."""
    if not (hop["file"] and hop["line"]) or _now_means_another(difference, hop):
        return
    copy, before = difference.copy, _lines(difference.copy.before(hop["file"]))
    target = difference.base.things[hop["target_id"]]
    names = target.names if hop["target"] == target.ref.name else [hop["target"]]
    wanted = before[hop["line"] - 1 : hop["line"]]
    if not _mentions(wanted, names):
        wanted = before[hop["line"] - 1 : hop["line"] + 1]  # A setting's name may stand above its value.
    moved_to = [
        file.path for file in difference.files if not file.existed and _is_alike(file.path, hop["file"])
    ]
    for path in [hop["file"]] if (copy.after(hop["file"])).is_file() else moved_to:
        after = _lines(copy.after(path))
        if line := _line_now(before, after, hop["line"], len(wanted), names):
            yield hop | {"file": path, "line": line}


def _now_means_another(difference: RevisionDifference, hop: Dependency) -> bool:
    """Whether the same setting leads to something new, as when a workload is renamed behind its Service."""
    return not _has_lost_its_host_name(difference, hop) and any(
        (now["source_id"], now["via"]) == (hop["source_id"], hop["via"]) and key not in difference.base.edges
        for key, now in difference.head.edges.items()
    )


def _has_lost_its_host_name(difference: RevisionDifference, hop: Dependency) -> bool:
    """Discovery may still match the old name, by a workload or another platform, but a container can't."""
    old = difference.base.things[hop["target_id"]]
    if old.ref.label == KUBERNETES_SERVICE:
        return old.names[0] not in difference.head.cluster_names
    return bool(_lost_names_in(difference, hop))


def _lost_names_in(difference: RevisionDifference, hop: Dependency) -> list[str]:
    """The lost host names of a hop's target that its line gives, apart from those of Kubernetes Services."""
    names = set(difference.names_lost_by(hop["target_id"])) - difference.base.cluster_names
    if not (names and hop["line"]):
        return []
    line = _lines(difference.copy.before(hop["file"]))[hop["line"] - 1 : hop["line"]]
    return [name for name in sorted(names) if _mentions(line, [name])]


def _line_now(before: list[str], after: list[str], line: int, count: int, names: list[str]) -> int | None:
    """Where these lines are in the new text: unchanged, or edited but with the same name in them."""
    for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        if not old_start < line <= old_end:
            continue
        if tag == "equal":
            return line - old_start + new_start if line + count - 1 <= old_end else None
        hosts = [name for name in names if _mentions(before[line - 1 : line], [name])]
        edited = (at for at in range(new_start, new_end) if not after[at].startswith(("#", "//")))
        return next((at + 1 for at in edited if _names_a_host(after[at], hosts)), None)
    return None


def _mentions(lines: list[str], names: list[str]) -> bool:
    return any(_names_a_host(line, names) for line in lines)


def _names_a_host(line: str, names: list[str]) -> bool:
    """As a whole word, so that neither `cart-v2` nor `CART_URL` names `cart`."""
    words = "".join(each if each.isalnum() or each in "-_" else "\n" for each in line).split()
    return not {fold(name) for name in names}.isdisjoint(map(fold, words))


def _is_alike(path: str, other: str) -> bool:
    return path.rpartition("/")[2] == other.rpartition("/")[2]


def _lines(path: Path) -> list[str]:
    text = path.read_text("utf-8", errors="replace") if path.is_file() else ""
    return [line.strip() for line in text.split("\n")]
