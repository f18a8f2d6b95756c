"""What a workload is configured with: its environment, its arguments and the ConfigMaps that it reads."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from hopline.files.documents import Document
from hopline.sources.discovery.addresses import UNKNOWN, AddressFinder, arguments_as_settings
from hopline.sources.discovery.fields import fields_at, place_of, settings_at, text_at, texts_at
from hopline.sources.discovery.findings import Definition, Setting
from hopline.sources.discovery.kubernetes_objects import Manifest
from hopline.sources.discovery.kubernetes_references import CONFIG_MAP
from hopline.sources.discovery.kustomize import Kustomizations
from hopline.sources.discovery.settings_files import with_embedded_files

_MOUNTED = ("spec.volumes.configMap.name", "spec.volumes.projected.sources.configMap.name")


class PodSettings:
    """Every ConfigMap of a name counts, since each is some environment's. A second one never hides the first."""

    def __init__(self, manifests: list[Manifest], overlays: Kustomizations, finder: AddressFinder) -> None:
        self._overlays, self._finder = overlays, finder
        self._data: dict[tuple[str, str], list[Setting]] = defaultdict(list)
        for manifest in (one for one in manifests if one.kind == CONFIG_MAP):
            for part in (manifest, *overlays.patches_of(manifest)):
                self._data[manifest.namespace, manifest.name] += settings_at(part.document, "data")

    def add_to(self, definition: Definition, workload: Manifest) -> None:
        for part in (workload, *self._overlays.patches_of(workload)):
            definition.manifests.append(part.document.path.as_posix())
            settings = [setting for one in part.containers for setting in self._of_container(one, workload)]
            definition.variables.update(one.key for one in settings if one.value != UNKNOWN)
            for name in (name for path in _MOUNTED for name in texts_at(part.pod, path)):
                settings += self._config_map(workload, name)
            definition.clues.add(self._finder.clues(list(with_embedded_files(settings))))

    def _config_map(self, workload: Manifest, name: str) -> list[Setting]:
        return [*self._data[workload.namespace, name], *self._overlays.generated.get((CONFIG_MAP, name), ())]

    def _of_container(self, container: Document, workload: Manifest) -> Iterator[Setting]:
        own = list(self._variables(container, workload))
        overridden = {setting.key for setting in own}
        for holder in fields_at(container, "envFrom"):
            prefix = text_at(holder, "prefix")
            for key, value, place in self._config_map(workload, text_at(holder, "configMapRef.name")):
                if prefix + key not in overridden:
                    yield Setting(prefix + key, value, place)
        yield from own
        words = (word for path in ("command", "args") for word in fields_at(container, path))
        yield from arguments_as_settings(Setting("args", str(word.value), place_of(word)) for word in words)

    def _variables(self, container: Document, workload: Manifest) -> Iterator[Setting]:
        for variable in fields_at(container, "env"):
            name, key = text_at(variable, "name"), text_at(variable, "valueFrom.configMapKeyRef.key")
            data = (
                self._config_map(workload, text_at(variable, "valueFrom.configMapKeyRef.name")) if key else []
            )
            found = [Setting(name, value, place) for other, value, place in data if other == key]
            found += (
                Setting(name, str(value.value), place_of(value)) for value in fields_at(variable, "value")
            )
            is_elsewhere = key or text_at(variable, "valueFrom.secretKeyRef.key")
            yield from found or [Setting(name, UNKNOWN if is_elsewhere else "", place_of(variable))]
