"""What frameworks imply without an address. The table is `conventions.yaml`, which users and plugins extend."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import translate
from functools import cache, lru_cache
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


class Conventions:
    """The bundled table, then those of plugins, then the user's. A later row replaces one of its name."""

    def __init__(self, own: Sequence[ConventionTable] = ()) -> None:
        plugged_in = [
            load_model(path, ConventionTable) for path in plugin_files("hopline.conventions").values()
        ]
        tables = [_bundled(), *plugged_in, *own]
        self.servers = {name: row for table in tables for name, row in table.servers.items()}
        self.ignored_keys = tuple(glob for table in tables for glob in table.ignored_keys)
        self.telemetry_keys = tuple(glob for table in tables for glob in table.telemetry_keys)
        self.address_keys = tuple(glob for table in tables for glob in table.address_keys)
        self.framework_keys = tuple(glob for table in tables for glob in table.framework_keys)
        self.service_signs = tuple(glob for table in tables for glob in table.service_signs)
        self.store_words = tuple(glob for table in tables for glob in table.store_words)
        self.team_labels = tuple(glob for table in tables for glob in table.team_labels)
        self.terraform_services = tuple(glob for table in tables for glob in table.terraform_services)
        self.terraform_attachments = {
            kind: arguments for table in tables for kind, arguments in table.terraform_attachments.items()
        }
        self.operators = {kind: hosts for table in tables for kind, hosts in table.operators.items()}
        self.names_in_keys = [
            re.compile(one, re.IGNORECASE) for table in tables for one in table.names_in_keys
        ]
        self.names_in_code = [re.compile(one) for table in tables for one in table.names_in_code]
        rows = self.servers.values()
        of_rows = (
            glob
            for row in rows
            for glob in (*row.signs, *row.enabled_by, *row.clients, *row.fronts, *row.unless)
        )
        every_sign = (*of_rows, *self.service_signs, *_MAIN_CLASS)
        self.is_sign = cache(lambda sign: fits(sign, every_sign))
        """Whether any row looks for it. Few are, so the rest needn't be kept."""

    def kinds_of(self, images: Iterable[str], signs: Iterable[str]) -> dict[str, Convention]:
        """The rows that a unit is the server of."""
        called = {one for image in images for one in (image_name(image), repository_of(image))}
        signs = list(signs)
        has_main_class = any(fits(one, _MAIN_CLASS) for one in signs)

        def is_one(row: Convention) -> bool:
            shown_by = row.enabled_by if row.enabled_by and has_main_class else row.enabled_by + row.signs
            return any(fits(one, row.images) for one in called) or any(fits(one, shown_by) for one in signs)

        return {name: row for name, row in self.servers.items() if is_one(row)}


def first_sign(signs: Mapping[str, Place], globs: tuple[str, ...]) -> Place | None:
    return next((place for sign, place in signs.items() if fits(sign, globs)), None)
