"""What frameworks imply without an address. The table is `conventions.yaml`, which users and plugins extend."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import translate
from functools import cache, lru_cache, reduce
from pathlib import Path

from hopline.files.entry_points import plugin_files
from hopline.files.yaml import load_model
from hopline.sources.discovery.findings import Place
from hopline.sources.discovery.spellings import image_name, repository_of
from hopline.sources.discovery_options import Convention, ConventionTable

_BUNDLED = Path(__file__).with_name("conventions.yaml")
_MAIN_CLASS = ("@SpringBootApplication", "@SpringCloudApplication", "@EnableAutoConfiguration")


@cache
def _bundled() -> ConventionTable:
    return load_model(_BUNDLED, ConventionTable)


@lru_cache(maxsize=1024)
def _any_of(globs: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(translate(glob.lower()) for glob in globs) or "(?!)")


def fits(text: str, globs: tuple[str, ...]) -> bool:
    """Whether the text matches any of the globs, whatever its case."""
    return bool(globs) and bool(_any_of(globs).match(text.lower()))


def _extended(table: ConventionTable, more: ConventionTable) -> ConventionTable:
    added = dict(more)
    return table.model_copy(
        update={key: own | added[key] if isinstance(own, dict) else own + added[key] for key, own in table}
    )


class Conventions:
    """The bundled table, then those of plugins, then the user's. A later row replaces one of its name."""

    def __init__(self, own: Sequence[ConventionTable] = ()) -> None:
        plugged_in = [
            load_model(path, ConventionTable) for path in plugin_files("hopline.conventions").values()
        ]
        self.table = reduce(_extended, [*plugged_in, *own], _bundled())
        self.names_in_keys = [re.compile(one, re.IGNORECASE) for one in self.table.names_in_keys]
        self.names_in_code = [re.compile(one) for one in self.table.names_in_code]
        every_sign = (*self.table.service_signs, *_MAIN_CLASS)
        for row in self.table.servers.values():
            every_sign += (*row.signs, *row.enabled_by, *row.clients, *row.fronts, *row.unless)
        self._every_image = tuple(glob for row in self.table.servers.values() for glob in row.images)
        self.is_sign = cache(lambda sign: fits(sign, every_sign))
        """Whether any row looks for it. Few are, so the rest needn't be kept."""

    def kinds_of(self, images: Iterable[str], signs: Iterable[str]) -> dict[str, Convention]:
        """The rows that a unit is the server of."""
        called = {one for image in images for one in (image_name(image), repository_of(image))}
        signs = list(filter(self.is_sign, signs))
        has_main_class = any(fits(one, _MAIN_CLASS) for one in signs)

        def is_one(row: Convention) -> bool:
            shown_by = row.enabled_by if row.enabled_by and has_main_class else row.enabled_by + row.signs
            return any(fits(one, row.images) for one in called) or any(fits(one, shown_by) for one in signs)

        if not signs and not any(fits(one, self._every_image) for one in called):
            return {}
        return {name: row for name, row in self.table.servers.items() if is_one(row)}


def first_sign(signs: Mapping[str, Place], globs: tuple[str, ...]) -> Place | None:
    return next((place for sign, place in signs.items() if fits(sign, globs)), None)
