"""What tells a Compose file from other YAML that has `services`."""

from __future__ import annotations

import re

from hopline.sources.file import File
from hopline.sources.format import Mapping

COMPOSE_KEYS = {
    "services",
    "include",
    "version",
    "name",
    "networks",
    "volumes",
    "configs",
    "secrets",
    "models",
}


def is_compose(document: Mapping, file: File) -> bool:
    """Helm values, CI pipelines and others have `services` too, beside keys that Compose doesn't allow."""
    services = document.get("services")
    if re.search("compose(?!r)|^fig$", file.stem.lower()):
        # The first version of the format had the services at the top.
        return bool(document.keys() & {"services", "include"}) or holds_services(document)
    if not isinstance(services, dict) or document.keys() & {"jobs", "stages", "steps", "apiVersion"}:
        return file.named and "include" in document and document.keys() <= {"include", "name", "version"}
    has_only_its_keys = all(key in COMPOSE_KEYS or key.startswith("x-") for key in document)
    return file.named or (has_only_its_keys and holds_services(services))


def holds_services(mapping: Mapping) -> bool:
    services = [value for value in mapping.values() if isinstance(value, dict)]
    keys = {"image", "build", "depends_on", "extends", "links", "container_name", "network_mode"}
    is_helm = any(isinstance(service.get("image"), dict) for service in services)
    return not is_helm and any(keys & service.keys() for service in services)
