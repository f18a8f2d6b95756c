"""Formats that are known and not read, each with the way to convert it."""

from __future__ import annotations

import re

_ADVICE = {
    r"^(kind: *Kustomization|apiVersion: *kustomize\.)": "It is a Kustomization. Load the output of kubectl kustomize.",
    r"^(appVersion: |type: application$)": "It describes a Helm chart. Load the output of helm template.",
    r"cyclonedx\.org/schema/bom/": (
        "It is CycloneDX XML, and only JSON is read. Have its generator write JSON, or run: "
        "cyclonedx convert --input-file bom.xml --output-file bom.json"
    ),
    r"^SPDXVersion:|spdx\.org/rdf/": "It is SPDX, and only SPDX 2 JSON is read. Write it as that.",
    r'"localEndpoint"': "It is a Zipkin trace. Export it as OTLP JSON or Jaeger JSON.",
    r"/dbt/(catalog|run-results|sources)/|^config-version:": "It is from dbt. Load target/manifest.json.",
    r"\A\S+ \S+ \{['}]": "It is a NetworkX edge list with dictionaries. Write it with data=False, or as GraphML.",
    r"<gexf\b": "It is GEXF. Export the graph as GraphML.",
}
"""What to say of a file that is one step from being a source."""


def advice_for(head: str) -> str | None:
    """What to say of a file that starts so, if it is one step from being a source."""
    return next((text for sign, text in _ADVICE.items() if re.search(sign, head, re.MULTILINE)), None)
