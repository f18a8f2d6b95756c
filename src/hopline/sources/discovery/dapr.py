"""Dapr's components. Each gives a store's or a broker's address a name, by which applications ask for it."""

from __future__ import annotations

from hopline.files.documents import Document
from hopline.sources.discovery.addresses import AddressFinder
from hopline.sources.discovery.fields import fields_at, place_of, text_at, texts_at
from hopline.sources.discovery.findings import NamedSettings, Setting

APP_ID = "dapr.io/app-id"
"""The annotation with the name that other applications invoke a workload by."""


def is_component(document: Document) -> bool:
    return text_at(document, "kind") == "Component" and text_at(document, "apiVersion").startswith("dapr.io/")


def read_component(document: Document, finder: AddressFinder) -> NamedSettings:
    settings = [
        Setting(text_at(entry, "name"), str(value.value), place_of(value))
        for entry in fields_at(document, "spec.metadata")
        for value in fields_at(entry, "value")
    ]
    addresses = finder.clues(settings).addresses
    return NamedSettings(text_at(document, "metadata.name"), addresses, texts_at(document, "scopes"))
