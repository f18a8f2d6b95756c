"""Reports services to which sources give different tiers or owners."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from hopline.core.batches import FROM, TO, EdgeBatch, Source
from hopline.sources.already_loaded import nodes_in
from hopline.sources.vocabulary import OWNS, SERVICE, some


def disagreements(fresh: Sequence[Source], stored: Sequence[Source]) -> Iterator[str]:
    yield from _on_tiers(fresh, stored)
    yield from _on_owners(fresh, stored)


def _on_owners(fresh: Sequence[Source], stored: Sequence[Source]) -> Iterator[str]:
    """A sheet may have been taken for a list of services, when its owners own something else."""
    sources = (*stored, *fresh)
    lists = [source for source in fresh if source.format == "services"]
    owners = {source.name: _owners_in(source) for source in sources} if lists else {}
    for source in lists:
        own = owners.pop(source.name)
        disputed = dict.fromkeys(
            f"{service} ({some(sorted(theirs[service]))} in {name})"
            for service, named in own.items()
            for name, theirs in owners.items()
            if service in theirs and not named <= theirs[service]
        )
        if disputed:
            yield f"{source.name} adds owners to services that have others: {some(disputed, 3)}. All are kept."


def _owners_in(source: Source) -> dict[str, set[str]]:
    owners = defaultdict(set)
    for batch in source.batches:
        if isinstance(batch, EdgeBatch) and batch.type == OWNS:
            for owner, owned in zip(batch.table[FROM].to_pylist(), batch.table[TO].to_pylist(), strict=True):
                owners[owned].add(owner)
    return owners


def _on_tiers(fresh: Sequence[Source], stored: Sequence[Source]) -> Iterator[str]:
    """Other properties, such as an image, differ harmlessly between deployments. A tier decides what is critical."""
    tiers: dict[str, dict[str, str]] = defaultdict(dict)
    for source in (*stored, *fresh):
        for node in nodes_in(source, [SERVICE]):
            if (tier := node.properties.get("tier")) is not None:
                tiers[node.key][source.name] = str(tier)
    just_read = {source.name for source in fresh}
    disputed = [
        f"{service} ({', '.join(f'{tier} in {name}' for name, tier in by_source.items())})"
        for service, by_source in tiers.items()
        if len(set(by_source.values())) > 1 and not just_read.isdisjoint(by_source)
    ]
    if disputed:
        yield f"Sources disagree on the tier of {some(disputed, 3)}. The source that was added last wins."
