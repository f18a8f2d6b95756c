"""The Python objects that are public. The reference describes these, and the recorded surface holds them."""

import dataclasses
import inspect
from functools import cached_property
from importlib import import_module
from typing import get_args

from pydantic import BaseModel

from hopline.core.history import Version
from hopline.cypher.guard import Verdict
from hopline.graph.conversation import Conversation
from hopline.graph.exports import ExportReport
from hopline.graph.loads.reports import LoadReport, SyncReport
from hopline.graph.purge import PurgeReport
from hopline.graph.review import Review
from hopline.graph.review_reports import Decision, ProposalReport
from hopline.graph.upserts import UpsertReport

MODULES = ("hopline", "hopline.evaluation", "hopline.langchain", "hopline.pydantic_ai", "hopline.plugins")
RETURNED = (
    Conversation,
    Review,
    LoadReport,
    SyncReport,
    UpsertReport,
    PurgeReport,
    ExportReport,
    ProposalReport,
    Decision,
    Version,
    Verdict,
)
"""Classes that public functions return, and that no program needs to import."""

# The built-in readers use more of these two than a plugin may.
_ONLY_THESE_MEMBERS = {
    "File": "name suffix head header text documents origin source assume warn error",
    "Format": "name read read_together is_file is_document is_table title suffixes priority pack",
}
_WITH_PUBLIC_METHODS = ("Graph", "Conversation", "Review", "File")


def exported(module_name):
    module = import_module(module_name)
    return {name: getattr(module, name) for name in module.__all__}


def field_names(kind):
    if issubclass(kind, BaseModel):
        names = list(kind.model_fields)
    elif dataclasses.is_dataclass(kind):
        names = [field.name for field in dataclasses.fields(kind)]
    else:
        names = list(getattr(kind, "_fields", ()))
    return [name for name in names if _is_public(kind, name)]


def methods(kind):
    """Its public methods and properties, in the order of its source."""
    if kind.__name__ not in _WITH_PUBLIC_METHODS:
        return {}
    return {
        name: member
        for name, member in vars(kind).items()
        if _is_public(kind, name)
        and (inspect.isfunction(member) or isinstance(member, property | cached_property))
    }


def models_in(annotation):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for part in get_args(annotation):
        yield from models_in(part)


def _is_public(kind, name):
    return not name.startswith("_") and name in _ONLY_THESE_MEMBERS.get(kind.__name__, name).split()
