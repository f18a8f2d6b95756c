"""Formats that are known and not read, each with the way to convert it."""

from __future__ import annotations

import re

UNREAD_SUFFIXES = (".cypher", ".cql", ".gexf", ".gml", ".rdf", ".jsonld")
"""Files with these endings are looked at in a folder, so that the report can say how to convert them."""

_ADVICE = {
    r"^(kind: *Kustomization|apiVersion: *kustomize\.)": "It is a Kustomization. Load the output of kubectl kustomize.",
    r"^(appVersion: |type: application$)": "It describes a Helm chart. Load the output of helm template.",
    r"^SPDXVersion:|spdx\.org/rdf/": (
        "It is SPDX, and only SPDX 2 JSON is read. Have its generator write that, or run: "
        "syft convert FILE -o spdx-json"
    ),
    r'"binaryAnnotations"': "It is a Zipkin trace of version 1. Fetch it from /api/v2/traces.",
    r"/dbt/(catalog|run-results|sources)/|^config-version:": "It is from dbt. Load target/manifest.json.",
    r"<gexf\b": "It is GEXF. Export the graph as GraphML.",
    r"\A\s*(Creator .*\s*)?graph\s*\[": "It is GML. Export the graph as GraphML, as networkx.write_graphml does.",
    r"(?i)\A\s*\*(vertices|network)\b": "It is a Pajek network. Export the graph as GraphML.",
    r"\A%%MatrixMarket": "It is a Matrix Market file. Remove the line that gives its size, and its first line.",
    r"(?i)^[ \t]*(CREATE|MERGE|MATCH)\s*\(\w*\s*[:{)]|^UNWIND |^:begin$": (
        "It is a Cypher script, and Hopline runs nothing that it loads. Run it in Neo4j, and load what "
        "CALL apoc.export.json.all('graph.json') or apoc.export.graphml.all writes."
    ),
    r"(?i)^[ \t]*(CREATE TABLE|INSERT INTO)\s": "It is an SQL script. Export each table as CSV or Parquet.",
    r"^g\.add[VE]\(|\"(outE|inE)\"\s*:|\"g:Vertex\"": (
        "It is a Gremlin script or GraphSON. Export the graph as GraphML, with g.io('graph.xml').write()."
    ),
    r"^[ \t]*(graph|flowchart) +(TD|TB|BT|LR|RL)\b;?$|^@startuml": (
        "It is a Mermaid or PlantUML diagram. Write its edges as Graphviz DOT, or as a table of source and target."
    ),
    r'<rdf:RDF\b|"@context"\s*:': "It is RDF/XML or JSON-LD. Convert it to Turtle, as with: rdfpipe -o turtle FILE",
    r'"terraform_version"\s*:': "It is Terraform's state or plan. Load the output of terraform graph.",
    r"\A\s*BEGIN:VCARD": "It is a vCard. Export the contacts as CSV.",
    r"(?i)\A\s*<(!doctype html|html)\b": "It is a web page, perhaps for signing in. Save the data itself.",
}
"""What to say of a file that is one step from being a source."""


def advice_for(head: str) -> str | None:
    """What to say of a file that starts so, if it is one step from being a source."""
    return next((text for sign, text in _ADVICE.items() if re.search(sign, head, re.MULTILINE)), None)
