"""A chart's templates as text, in which each action gives way to the value or the name that it plainly stands for.

This is no renderer: nothing is evaluated, every branch is kept, and whatever else an action computes is unknown.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from hopline.sources.discovery.addresses import UNKNOWN
from hopline.sources.discovery.findings import Place, Setting
from hopline.sources.discovery.settings_files import settings_in_lines
from hopline.sources.discovery.spellings import words_of
from hopline.sources.discovery.tree import Tree, matches_with_lines

RELEASE = "release"
"""Stands for the name that a chart is installed under, which its subcharts share."""

_ACTION = re.compile(r"\{\{((?:[^{}]|\{(?!\{)|\}(?!\}))*+)\}\}")
_VALUE = re.compile(r"(?:tpl |default \S+ )?\(?\$?\.Values\.([\w.]+)\)?(?: [.$])?\s*(?:\||$)")
_DEFAULT = re.compile(r'\bdefault "([^"]+)"')
_OWN_NAME = re.compile(r"\$?\.(Chart|Release)\.Name\s*(\||$)")
_HELPER = re.compile(r'(?:include|template) "([\w.-]+)"')
_HELPER_ON_ITS_OWN_LINE = re.compile(r'^ *\{\{-? *(?:include|template) "([\w.-]+)"', re.MULTILINE)
_DEFINE = re.compile(r'\{\{-?\s*define "([\w.-]+)".*?(?=\{\{-?\s*define |\Z)', re.DOTALL)
_LABELS = re.compile(r"^( *)(?:labels|matchLabels|selector):.*\n(?:(?:\1 .*)?\n)*", re.MULTILINE)
_OBJECT_NAME = re.compile(r"^metadata:.*\n(?:(?: .*)?\n)*? {1,4}name: *[\"']?([^\s\"']+)", re.MULTILINE)
_SAY_WHAT_A_HELPER_GIVES = frozenset(
    {
        "name",
        "fullname",
        "full",
        "names",
        "host",
        "hostname",
        "url",
        "uri",
        "addr",
        "address",
        "endpoint",
        "service",
    }
)


@dataclass
class Template:
    """One YAML document of a template file, or the body of a helper."""

    start: Place
    text: str
    helpers: list[str]
    """Those that write whole lines of it."""

    @property
    def kind(self) -> str:
        match = re.search(r"(?m)^kind: *[\"']?(\w+)", self.text)
        return match[1] if match else ""

    @property
    def name(self) -> str:
        match = _OBJECT_NAME.search(self.text)
        return match[1].replace(UNKNOWN, "").strip("-") if match else ""

    def own_settings(self) -> Iterator[Setting]:
        variable = None
        text = _LABELS.sub(lambda labels: "\n" * labels[0].count("\n"), self.text)
        for key, value, place in settings_in_lines(text, self.start):
            if key == "value" and variable:
                yield Setting(variable, value, place)
            elif key != "name":
                yield Setting(key, value, place)
            variable = value if key == "name" else None


class Templates:
    """`value_at` gives the chart's value at a dotted path."""

    def __init__(self, folder: str, chart: str, tree: Tree, value_at: Callable[[str], str]) -> None:
        self.objects: list[Template] = []
        self._chart, self._value_at = chart, value_at
        self._helpers: dict[str, Template] = {}
        for path in tree.under(f"{folder}/templates"):
            text = tree.text(path)
            for match, line in matches_with_lines(_DEFINE, text):
                self._helpers[match[1]] = self._template(match[0], Place(path, line))
            line = 1
            for part in re.split(r"(?m)^---.*", text) if path.endswith((".yaml", ".yml")) else ():
                self.objects.append(self._template(part, Place(path, line)))
                line += part.count("\n")

    def settings_of(self, workload: Template) -> list[Setting]:
        """Its own, those of the helpers that write part of it, and those of the ConfigMaps that it reads."""
        parts = [workload]
        for part in parts:
            helpers = filter(None, map(self._helpers.get, part.helpers))
            parts += [helper for helper in helpers if helper not in parts]
        found = [setting for part in parts for setting in part.own_settings()]
        text = "".join(part.text for part in parts)
        for one in (one for one in self.objects if one.kind == "ConfigMap" and one.name):
            name = rf"[^\n]*?\s*name: *[\"']?{re.escape(one.name)}(?![\w.-])"
            is_read_whole = re.search(rf"configMap(Ref)?:{name}", text)
            found += (
                setting
                for setting in one.own_settings()
                if is_read_whole or re.search(rf"\bkey: *[\"']?{re.escape(setting.key)}\b", text)
            )
        return found

    def filled(self, text: str, depth: int = 0) -> str:
        """The text without its actions, and with every line where it was."""
        return _ACTION.sub(
            lambda action: self._word_for(action[1].strip("- \n"), depth) + "\n" * action[0].count("\n"), text
        )

    def _template(self, text: str, start: Place) -> Template:
        plain = re.sub(
            rf"(?m)^[ {UNKNOWN}]+$", "", self.filled(_HELPER_ON_ITS_OWN_LINE.sub("{{ lines", text))
        )
        return Template(start, plain, _HELPER_ON_ITS_OWN_LINE.findall(text))

    def _word_for(self, action: str, depth: int) -> str:
        if reference := _VALUE.match(action):
            value = self._value_at(reference[1]) or "".join(_DEFAULT.findall(action)[:1])
            if value and "\n" not in value and depth < 2:
                return self.filled(value, depth + 1)
        elif own := _OWN_NAME.match(action):
            return self._chart if own[1] == "Chart" else RELEASE
        elif helper := _HELPER.match(action):
            return self._named_by(helper[1])
        return UNKNOWN

    def _named_by(self, helper: str) -> str:
        """`shop.fullname` names the release, and `shop.cart.host` or `shop.cartURL` its cart."""
        parts = [words_of(part) for part in helper.split(".")[1:]]
        scheme = "http://" if any("url" in words for words in parts) else ""
        named = ([word for word in words if word not in _SAY_WHAT_A_HELPER_GIVES] for words in parts)
        return scheme + "-".join([self._chart, *next(filter(None, named), [])])
