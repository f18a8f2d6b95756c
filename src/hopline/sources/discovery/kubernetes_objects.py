"""The objects in Kubernetes manifests. Nothing here reads a Secret's data."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from hopline.core.batches import End
from hopline.files.documents import Document
from hopline.sources.discovery.cluster import SERVICE_PREFIX
from hopline.sources.discovery.fields import fields_at, settings_at, text_at
from hopline.sources.discovery.kubernetes_references import GITOPS_KINDS, READ_KINDS, WORKLOADS
from hopline.sources.file import File
from hopline.sources.vocabulary import KUBERNETES_SERVICE, SERVICE, namespaced

_KNOWN_GROUPS = (
    *(
        "k8s.io",
        "openshift.io",
        "argoproj.io",
        "istio.io",
        "traefik.io",
        "kruise.io",
        "knative.dev",
        "containo.us",
    ),
    *("fluxcd.io", "external-secrets.io", "cert-manager.io", "keda.sh", "bitnami.com"),
)
"""Other operators have kinds of their own that are called `Service`, `Route` or `Secret`."""


@dataclass(eq=False)
class Manifest:
    """One object."""

    file: File
    document: Document
    kind: str
    name: str
    stated_namespace: str | None
    group: str
    prefix: str = ""
    """What sets its key apart from that of a workload of another kind with its name."""
    made: list[Manifest] = field(default_factory=list)
    """The pods, replica sets and jobs that it made. A live cluster lists those too."""

    @property
    def namespace(self) -> str:
        return self.stated_namespace or "default"

    @property
    def is_workload(self) -> bool:
        return self.kind in WORKLOADS or (self.kind == "Service" and "knative" in self.group)

    @property
    def is_release(self) -> bool:
        """Whether Flux, Argo CD or an operator runs something for it."""
        return self.kind in GITOPS_KINDS or self.kind not in READ_KINDS

    @cached_property
    def pod(self) -> Document:
        """A workload's pod template, at any depth."""
        pod = self.document
        while inner := [*fields_at(pod, "spec.template"), *fields_at(pod, "spec.jobTemplate")]:
            pod = inner[0]
        return pod

    @cached_property
    def containers(self) -> list[Document]:
        paths = ("spec.containers", "spec.initContainers", "spec.ephemeralContainers")
        return [container for path in paths for container in fields_at(self.pod, path)]

    @cached_property
    def pod_labels(self) -> list[str]:
        own = label_pairs(self.pod, "metadata.labels")
        return sorted({*own, *(label for one in self.made for label in one.pod_labels)})

    @property
    def end(self) -> End:
        return self.end_of(SERVICE if self.is_workload else None, self.kind, self.prefix + self.name)

    def end_of(self, label: str | None, kind: str, name: str, namespace: str | None = None) -> End:
        """Another object, which by default is in this one's namespace and has its kind as its label."""
        label = label or (KUBERNETES_SERVICE if kind == "Service" else kind)
        name = SERVICE_PREFIX + name if label == KUBERNETES_SERVICE else name
        home = (
            None
            if kind.startswith("Cluster") or kind.endswith("Class") or kind == "PersistentVolume"
            else self.namespace
        )
        return End(label, namespaced(name, home and (namespace or home), self.file.options.namespace))


def label_pairs(document: Document, path: str) -> list[str]:
    return sorted(f"{key}={value}" for key, value, _ in settings_at(document, path))


def read_manifests(
    file: File, documents: list[Document], operators: Container[str], left_out: Counter[str]
) -> list[Manifest]:
    """The objects of the kinds that are read. The rest are counted in `left_out`."""
    found: list[Manifest] = []
    for document, kind in (item for whole in documents for item in _objects(whole)):
        version = text_at(document, "apiVersion")
        group = version.rpartition("/")[0]
        name = text_at(document, "metadata.name") or text_at(document, "metadata.generateName").rstrip("-")
        namespace = text_at(document, "metadata.namespace") or None
        hook = [
            value for key, value, _ in settings_at(document, "metadata.annotations") if key == "helm.sh/hook"
        ]
        is_operators = f"{kind}.{group}" in operators
        if group.startswith(("kustomize.config", "skaffold")):
            continue  # These say how to build and deploy, and have their own readers.
        if kind not in READ_KINDS and not is_operators:
            left_out[kind or "with no kind"] += 1
        elif "." in group and not group.endswith(_KNOWN_GROUPS) and not is_operators:
            left_out[f"{kind} of {version}"] += 1
        elif "{{" in f"{name} {namespace}" or ("${" in name and not file.named):
            left_out["unrendered template"] += 1
        elif "test" in "".join(hook):
            left_out["Helm test"] += 1
        elif not name:
            raise document.error(f"This {kind} has no metadata.name.", "metadata")
        else:
            found.append(_checked(Manifest(file, document, kind, name, namespace, group)))
    _put_release_in_one_namespace(file, found)
    return found


def _objects(document: Document, kind: str = "") -> Iterator[tuple[Document, str]]:
    """Each object, and its kind. The items of a `DeploymentList` don't give their own."""
    for item in document.items():
        fields = item.value if isinstance(item.value, dict) else {}
        if isinstance(fields.get("items"), list):
            yield from _objects(item.at("items"), str(fields.get("kind", "")).removesuffix("List"))
        else:
            yield item, str(fields.get("kind") or kind)


def _checked(manifest: Manifest) -> Manifest:
    """Refuses text where the fields that state dependencies should be, which would hide them silently."""
    parts = [(manifest.document, path) for path in ("spec", "spec.rules")]
    if manifest.is_workload:
        parts += [(manifest.pod, path) for path in ("spec", "spec.containers", "spec.volumes")]
        parts += [(container, path) for container in manifest.containers for path in ("env", "envFrom")]
    elif manifest.kind == "Service":
        parts.append((manifest.document, "spec.selector"))
    for document, path in parts:
        for found in fields_at(document, path):
            if not isinstance(found.value, dict):
                raise found.error(f"{path} of {manifest.name} should hold keys and values.")
    return manifest


def _put_release_in_one_namespace(file: File, manifests: list[Manifest]) -> None:
    """Helm puts all of a release in one namespace, which only some of a chart's templates write out."""
    namespaces = {one.stated_namespace for one in manifests}
    given = list(filter(None, namespaces))
    if len(given) == 1 and len(namespaces) > 1 and re.search(r"(?m)^# Source: \S+/templates/", file.head):
        file.assume(f"it is one Helm release, so objects with no namespace are in {given[0]} like the rest")
        for manifest in manifests:
            manifest.stated_namespace = given[0]


def without_made_workloads(manifests: list[Manifest]) -> Iterator[Manifest]:
    """Without the workloads that others here made, and with a key of its own for each of the rest."""
    # Where a Deployment and a CronJob share a name, the one that serves keeps it.
    manifests = sorted(manifests, key=lambda one: "Job" in one.kind)
    workloads = {(one.namespace, one.name): one for one in reversed(manifests) if one.is_workload}
    firsts: dict[tuple[str, str], Manifest] = {}
    made: Counter[File] = Counter()
    for manifest in manifests:
        makers = (workloads.get((manifest.namespace, name)) for name in _maker_names(manifest))
        maker = next((one for one in makers if one and _rank(one) < _rank(manifest)), None)
        if maker:
            maker.made.append(manifest)
            made[manifest.file] += 1
            continue
        # In a folder, two files that serve under one name are two ways to deploy one thing.
        is_variant = not manifest.file.named and "Job" not in manifest.kind
        place = manifest.namespace, manifest.name
        first = firsts.setdefault(place, manifest) if manifest.is_workload else manifest
        if first.kind != manifest.kind and not (is_variant and first.file is not manifest.file):
            manifest.prefix = f"{manifest.kind.lower()}/"
        yield manifest
    for file, count in made.items():
        file.skip(f"pods, replica sets and jobs that its other workloads made ({count:,})")


def _rank(manifest: Manifest) -> int:
    """A workload makes only those of a higher rank."""
    return {"Pod": 3, "ReplicaSet": 2, "ReplicationController": 2, "Job": 2, "Deployment": 1}.get(
        manifest.kind, 0
    )


def _maker_names(manifest: Manifest) -> Iterator[str]:
    for owner in fields_at(manifest.document, "metadata.ownerReferences") if manifest.is_workload else ():
        if text_at(owner, "kind") in WORKLOADS:
            # A pod's replica set is often not listed, and is named after its Deployment.
            yield from (name := text_at(owner, "name"), name.rpartition("-")[0])
