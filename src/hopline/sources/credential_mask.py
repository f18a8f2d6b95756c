"""Masks credentials in a source, in its ids too, before anything is stored."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.batches import Source
from hopline.core.columns import MIXED, column, values_of
from hopline.core.credentials import HIDDEN, SIGNS, is_secret_name, masked
from hopline.sources.file import Load
from hopline.sources.vocabulary import IMAGES

_IMAGE = re.compile(r"([\w.-]+(:\d+)?/)*[\w.-]+:[\w.-]+(@sha256:\w+)?")


def mask_credentials(source: Source, load: Load) -> None:
    """For what tools write about a system. A user's own tables and graphs are stored as they are."""
    for at, batch in enumerate(source.batches):
        for position, name in enumerate(batch.table.column_names):
            mask = _masked_image if name in ("image", IMAGES) else masked
            if (clean := _masked_column(batch.table[name], mask)) is not None:
                batch = source.batches[at] = replace(
                    batch, table=batch.table.set_column(position, name, clean)
                )
                note = f"{source.name}: it holds a password or token, which is stored as {HIDDEN}."
                load.say(load.reading.warnings, note)


def _masked_image(image: str) -> str:
    """The tag of `shop-auth:1.2` is no password."""
    return image if _IMAGE.fullmatch(image) else masked(image)


def _masked_column(array: pa.ChunkedArray, mask: Callable[[str], str]) -> pa.Array | None:
    """None where there is nothing to mask, which Arrow can mostly tell without a loop of ours."""
    texts = pc.list_flatten(array) if pa.types.is_list(array.type) else array
    if texts.type not in (pa.string(), MIXED) or not pc.any(pc.match_substring_regex(texts, SIGNS)).as_py():
        return None
    values, mask = values_of(array), cache(mask)
    cleaned = [_masked_value(value, mask) for value in values]
    return None if cleaned == values else column(cleaned)


def _masked_value(value: Any, mask: Callable[[str], str]) -> Any:
    if isinstance(value, list):
        return [_masked_value(item, mask) for item in value]
    if isinstance(value, dict):
        return {
            key: HIDDEN if is_secret_name(key) else _masked_value(item, mask) for key, item in value.items()
        }
    return mask(value) if isinstance(value, str) else value
