"""Makes one unit of the definitions that share a key, a name or an image."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import replace

from hopline.sources.discovery.conventions import Conventions
from hopline.sources.discovery.findings import Definition, Platform
from hopline.sources.discovery.spellings import image_name, repository_of, squashed, without_role, words_of
from hopline.sources.discovery.units import Unit

_FEWEST_WITH_A_PREFIX = 3
"""A first word that this many names have is the project's, and tells none of them apart."""


def merge_definitions(definitions: list[Definition], conventions: Conventions) -> list[Unit]:
    by_key: dict[str, Unit] = {}
    for definition in sorted(definitions, key=lambda one: one.platform):
        by_key.setdefault(definition.key, Unit([])).definitions.append(definition)
    units = list(by_key.values())

    by_name: dict[str, list[Unit]] = defaultdict(list)
    for unit in units:
        by_name[squashed(unit.name)].append(unit)
    for namesakes in by_name.values():
        # A name in several namespaces is several things, and nothing says which of them the others mean.
        is_clear = len({unit.namespace for unit in namesakes} - {None}) < 2
        _merge([unit for unit in namesakes if is_clear or not unit.namespace])

    by_image: dict[str, list[Unit]] = defaultdict(list)
    for unit in units:
        found = (one for one in unit.definitions if not (one.file and one.file.named))
        for image in {repository_of(image) for one in found for image in one.images[:1] if image_name(image)}:
            by_image[image].append(unit)
    for image, sharers in by_image.items():
        if not _may_be_stock(image, conventions):
            _merge_alternatives(sharers)
        sharers.sort(key=lambda unit: not unit.definitions or unit.name != image_name(image))
        if _are_one_by_image(image, [unit for unit in sharers if unit.definitions], conventions):
            _merge([unit for unit in sharers if unit.definitions])

    found_in_folders = [unit for unit in units if unit.definitions and not _is_of_a_named_file(unit)]
    _merge_across_platforms(found_in_folders, conventions)
    _merge_by_use(found_in_folders, conventions)
    return [unit for unit in units if unit.definitions]


def _is_of_a_named_file(unit: Unit) -> bool:
    return any(one.file and one.file.named for one in unit.definitions)


def _merge_alternatives(units: list[Unit]) -> None:
    """Those of one image that answer to one host name, and that no file starts together, are ways to run one thing."""
    answering: dict[str, list[Unit]] = defaultdict(list)
    for unit in units:
        for name in {name for one in unit.definitions for name in (one.name, *one.aliases)}:
            answering[name].append(unit)
    for name, sharers in sorted(answering.items()):
        left = sorted((one for one in sharers if one.definitions), key=lambda unit: unit.name != name)
        files = [path for unit in left for path in {one.place.path for one in unit.definitions}]
        has_compose = [any(one.platform is Platform.COMPOSE for one in unit.definitions) for unit in left]
        if len(files) == len(set(files)) and has_compose.count(False) < 2 <= has_compose.count(True):
            first, is_its_key = left[0], left[0].end.key == name
            for other in left[1:]:
                first.absorb(other)
            if is_its_key and first.end.key != name:
                first.definitions.insert(0, replace(first.definitions[0], name=name, key=name))


def _merge_across_platforms(units: list[Unit], conventions: Conventions) -> None:
    """Compose's `cart` is the workload behind the Service `cart`, or else the one called `shop-cart-deployment`."""
    first_words = Counter(word for unit in units for word in words_of(unit.name)[:1])

    def host_names(unit: Unit) -> set[str]:
        in_cluster = (one for one in unit.definitions if one.platform is Platform.KUBERNETES)
        return {squashed(name) for name in (*unit.names, *(host for one in in_cluster for host in one.hosts))}

    def stems(unit: Unit) -> set[str]:
        words = words_of(unit.name)
        has_prefix = len(words) > 1 and first_words[words[0]] >= _FEWEST_WITH_A_PREFIX
        return {without_role(unit.name), *([without_role("-".join(words[1:]))] if has_prefix else [])}

    for forms_of in (host_names, stems):
        index: dict[str, list[Unit]] = defaultdict(list)
        for unit in (one for one in units if one.definitions):
            for form in sorted(forms_of(unit)):
                index[form].append(unit)
        for form, sharers in index.items():
            sharers.sort(key=lambda unit: min((one.platform for one in unit.definitions), default=0))
            if len(left := [one for one in sharers if one.definitions]) < 2:
                continue
            first, *others = left
            # Versions of a workload stand behind one Service. Nothing else may be one of several.
            are_versions = forms_of is host_names and form == squashed(first.name)
            platforms = {one.platform for one in first.definitions[: 1 if are_versions else None]}
            if (len(others) == 1 or are_versions) and _could_be_one(platforms, left, conventions):
                for other in others:
                    first.absorb(other)


def _merge_by_use(units: list[Unit], conventions: Conventions) -> None:
    """If a service's `DB_HOST` is `redis-db` in Compose and `cart-redis` in Kubernetes, those two are one."""
    named: dict[tuple[Platform, str], Unit] = {
        (one.platform, name): unit
        for unit in units
        for one in unit.definitions
        for name in (one.name, *one.aliases)
    }
    meanings: dict[tuple[Unit, str], dict[Unit, None]] = defaultdict(dict)
    for unit in units:
        for one in unit.definitions:
            for address in one.clues.addresses:
                if other := named.get((one.platform, address.host)):
                    meanings[unit, address.via][other] = None
    pairs = dict.fromkeys(tuple(found) for found in meanings.values() if len(found) == 2)
    uses = Counter(unit for pair in pairs for unit in pair)
    for first, other in pairs:
        platforms = {one.platform for one in first.definitions}
        if uses[first] == uses[other] == 1 and _could_be_one(platforms, [first, other], conventions):
            first.absorb(other)


def _could_be_one(platforms: set[Platform], units: list[Unit], conventions: Conventions) -> bool:
    """Whether the first unit's platforms have none of the others, and neither namespaces nor products differ."""
    namespaces = {unit.namespace for unit in units} - {None}
    products = {tuple(conventions.kinds_of(unit.products, ())) for unit in units} - {()}
    of_others = {one.platform for unit in units[1:] for one in unit.definitions}
    return (
        len(namespaces) < 2 and len(products) < 2 and of_others.isdisjoint({*platforms, Platform.TERRAFORM})
    )


def _may_be_stock(image: str, conventions: Conventions) -> bool:
    return bool(conventions.kinds_of([image], ())) or "/" not in image.removeprefix("docker.io/library/")


def _are_one_by_image(image: str, units: list[Unit], conventions: Conventions) -> bool:
    """Many things run a product's image, so it shows little unless one of them is called after the product."""
    variants = [variant for unit in units for variant in unit.variants]
    if len(variants) != len(set(variants)):
        return False
    if _may_be_stock(image, conventions):
        if {without_role(unit.name) for unit in units} == {without_role(image_name(image))}:
            return True
        is_one_per_platform = len({unit.definitions[0].platform for unit in units}) == len(units)
        return is_one_per_platform and any(
            squashed(unit.name) == squashed(image_name(image)) for unit in units
        )
    return True


def _merge(units: list[Unit]) -> None:
    """Moves the definitions of the others to the first, unless one deployment has both."""
    for other in units[1:]:
        first = units[0]
        is_housed_twice = first.namespace and other.namespace and first.namespace != other.namespace
        if not is_housed_twice and (first.variants.isdisjoint(other.variants) or _is_copy(first, other)):
            first.absorb(other)


def _is_copy(one: Unit, other: Unit) -> bool:
    """Whether two Kubernetes workloads of one name are one, of which only one folder's copy states a namespace."""
    images, folders = [], []
    for unit in (one, other):
        own = [each for each in unit.definitions if each.platform is Platform.KUBERNETES]
        images.append({repository_of(image) for each in own for image in each.images})
        folders.append({each.place.path.rpartition("/")[0] for each in own})
    is_same_kind = (
        one.end.key.rpartition("/")[2] == other.end.key.rpartition("/")[2]
        and one.namespace != other.namespace
    )
    return is_same_kind and bool(images[0] & images[1]) and folders[0].isdisjoint(folders[1])
