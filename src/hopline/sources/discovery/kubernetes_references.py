"""Each field by which one Kubernetes object names another that it needs."""

from __future__ import annotations

from typing import NamedTuple

CONFIG_MAP, SECRET, CLAIM = "ConfigMap", "Secret", "PersistentVolumeClaim"
WORKLOADS = frozenset(
    {"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job", "CronJob", "Pod"}
    | {"Rollout", "DeploymentConfig"}
)
GITOPS_KINDS = frozenset({"HelmRelease", "Kustomization", "Application"})
POLICY_KINDS = frozenset({"NetworkPolicy", "Namespace", "Endpoints", "EndpointSlice"})
"""These are no nodes. They say something about other objects."""


class Reference(NamedTuple):
    """The value at `path` is a name, or a mapping with one under `key`, and maybe its `kind` and `namespace`."""

    path: str
    kind: str
    via: str | None = None
    key: str = "name"
    only_if_loaded: bool = False
    """Whether the cluster usually supplies it, so that its absence from the files is no news."""
    reverse: bool = False
    """Whether the named object is the one that needs this one."""


_VOLUMES_WITH_SECRETS = ("cephfs", "cinder", "flexVolume", "iscsi", "rbd", "scaleIO", "storageos")

IN_CONTAINER = (
    Reference("envFrom.configMapRef", CONFIG_MAP),
    Reference("envFrom.secretRef", SECRET),
    Reference("env.valueFrom.configMapKeyRef", CONFIG_MAP),
    Reference("env.valueFrom.secretKeyRef", SECRET),
)
IN_POD = (
    Reference("spec.volumes.configMap", CONFIG_MAP),
    Reference("spec.volumes.secret", SECRET, key="secretName"),
    Reference("spec.volumes.persistentVolumeClaim", CLAIM, key="claimName"),
    Reference("spec.volumes.projected.sources.configMap", CONFIG_MAP),
    Reference("spec.volumes.projected.sources.secret", SECRET),
    Reference("spec.volumes.csi.nodePublishSecretRef", SECRET),
    Reference("spec.volumes.azureFile", SECRET, key="secretName"),
    *(Reference(f"spec.volumes.{volume}.secretRef", SECRET) for volume in _VOLUMES_WITH_SECRETS),
    Reference(
        "spec.volumes.ephemeral.volumeClaimTemplate.spec.storageClassName",
        "StorageClass",
        only_if_loaded=True,
    ),
    Reference("spec.imagePullSecrets", SECRET),
    Reference("spec.serviceAccountName", "ServiceAccount", only_if_loaded=True),
    Reference("spec.serviceAccount", "ServiceAccount", only_if_loaded=True),
)

_GATEWAY_ROUTE = (
    Reference("spec.rules.backendRefs", "Service", "backend"),
    Reference("spec.parentRefs", "Gateway", "parent"),
    Reference("spec.rules.filters.requestMirror.backendRef", "Service", "mirror"),
    Reference("spec.rules.backendRefs.filters.requestMirror.backendRef", "Service", "mirror"),
    Reference("spec.rules.filters.externalAuth.backendRef", "Service", "external_auth"),
)
_LISTENERS = Reference("spec.listeners.tls.certificateRefs", SECRET, "tls")
_SCALER = (Reference("spec.scaleTargetRef", "Deployment", "scales", only_if_loaded=True),)

BY_KIND: dict[str, tuple[Reference, ...]] = {
    "Ingress": (
        *(
            Reference(f"spec.{backend}.{name}", "Service", "backend")
            for backend in ("defaultBackend", "backend", "rules.http.paths.backend")
            for name in ("service", "serviceName")
        ),
        Reference("spec.tls", SECRET, "tls", key="secretName"),
        Reference("spec.ingressClassName", "IngressClass", "class", only_if_loaded=True),
    ),
    **dict.fromkeys(("HTTPRoute", "GRPCRoute", "TCPRoute", "TLSRoute", "UDPRoute"), _GATEWAY_ROUTE),
    "Gateway": (
        _LISTENERS,
        Reference("spec.listeners.tls.frontendValidation.caCertificateRefs", CONFIG_MAP, "tls"),
        Reference("spec.tls.frontend.default.validation.caCertificateRefs", CONFIG_MAP, "tls"),
        Reference("spec.tls.backend.clientCertificateRef", SECRET, "tls"),
        Reference("spec.servers.tls.credentialName", SECRET, "tls"),
        Reference("spec.gatewayClassName", "GatewayClass", "class", only_if_loaded=True),
        Reference("spec.infrastructure.parametersRef", CONFIG_MAP, "parameters", only_if_loaded=True),
    ),
    "ListenerSet": (_LISTENERS, Reference("spec.parentRef", "Gateway", "parent")),
    "Route": (
        Reference("spec.to", "Service", "backend"),
        Reference("spec.alternateBackends", "Service", "backend"),
    ),
    "VirtualService": (
        *(
            Reference(f"spec.{part}.route.destination", "Service", "backend", "host")
            for part in ("http", "tcp", "tls")
        ),
        Reference("spec.http.mirror", "Service", "mirror", "host"),
        Reference("spec.gateways", "Gateway", "parent", only_if_loaded=True),
    ),
    "IngressRoute": (
        Reference("spec.routes.services", "Service", "backend"),
        Reference("spec.tls", SECRET, "tls", key="secretName"),
    ),
    "StatefulSet": (
        Reference("spec.volumeClaimTemplates.spec.storageClassName", "StorageClass", only_if_loaded=True),
    ),
    "Rollout": (
        Reference("spec.workloadRef", "Deployment", "workloadRef", only_if_loaded=True),
        *(
            Reference(
                f"spec.strategy.*.{role}Service", "Service", "rollout", only_if_loaded=True, reverse=True
            )
            for role in ("active", "preview", "stable", "canary")
        ),
    ),
    CLAIM: (
        Reference("spec.volumeName", "PersistentVolume", only_if_loaded=True),
        Reference("spec.storageClassName", "StorageClass", only_if_loaded=True),
    ),
    "PersistentVolume": (
        Reference("spec.claimRef", CLAIM, only_if_loaded=True, reverse=True),
        Reference("spec.storageClassName", "StorageClass", only_if_loaded=True),
    ),
    "ServiceAccount": (
        Reference("imagePullSecrets", SECRET),
        Reference("secrets", SECRET, only_if_loaded=True),
    ),
    "ExternalSecret": (
        Reference("spec.target", SECRET, "makes", reverse=True),
        Reference("spec.secretStoreRef", "SecretStore", "store", only_if_loaded=True),
    ),
    "Certificate": (
        Reference("spec.secretName", SECRET, "makes", reverse=True),
        Reference("spec.issuerRef", "Issuer", "issuer", only_if_loaded=True),
    ),
    "HorizontalPodAutoscaler": _SCALER,
    "ScaledObject": _SCALER,
}

READ_KINDS = frozenset(
    {*WORKLOADS, *GITOPS_KINDS, *POLICY_KINDS, *BY_KIND, "Service", CONFIG_MAP, SECRET, "SealedSecret"}
    | {
        "GatewayClass",
        "IngressClass",
        "StorageClass",
        "SecretStore",
        "ClusterSecretStore",
        "Issuer",
        "ClusterIssuer",
    }
)

_ROUTE_EXTENSIONS = ("spec.rules.filters.extensionRef", "spec.rules.backendRefs.filters.extensionRef")

NOT_READ_IN_POD = (
    "spec.affinity.podAffinity",
    "spec.resourceClaims",
    "spec.runtimeClassName",
    "spec.priorityClassName",
    *(f"spec.volumes.{volume}" for volume in ("nfs", "glusterfs", "image")),
    *(f"spec.containers.*.{probe}.host" for probe in ("httpGet", "tcpSocket")),
)
NOT_READ_BY_KIND: dict[str, tuple[str, ...]] = {
    "Ingress": ("spec.defaultBackend.resource", "spec.rules.http.paths.backend.resource"),
    "IngressClass": ("spec.parameters",),
    "GatewayClass": ("spec.parametersRef",),
    "HTTPRoute": _ROUTE_EXTENSIONS,
    "GRPCRoute": _ROUTE_EXTENSIONS,
    CLAIM: ("spec.dataSource", "spec.dataSourceRef"),
    "PersistentVolume": ("spec.nfs", "spec.csi.nodeStageSecretRef", "spec.csi.nodePublishSecretRef"),
    "HorizontalPodAutoscaler": ("spec.metrics.object.describedObject",),
    "ScaledObject": ("spec.triggers",),
}
"""Fields that state a need which makes no edge. The load report names each that it meets."""
