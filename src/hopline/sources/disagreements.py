"""Reports services to which sources give different tiers, since only one of those is kept."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from hopline.core.batches import Source
from hopline.sources.already_loaded import nodes_in
from hopline.sources.vocabulary import SERVICE, some


def disagreements(fresh: Sequence[Source], stored: Sequence[Source]) -> Iterator[str]:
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
