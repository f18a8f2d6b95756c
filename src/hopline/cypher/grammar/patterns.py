"""Nodes, relationships and paths, with each engine's way to repeat a hop."""

from __future__ import annotations

from hopline.cypher.grammar.cursor import Lookup, Many
from hopline.cypher.grammar.expressions import Expressions
from hopline.cypher.outline import Element, ElementKind, LooseNode, PathPattern, PatternHop, PropertyUse
from hopline.cypher.tokens import Token

_SELECTORS = ("ANY", "ALL", "SHORTEST", "PATH", "PATHS", "GROUP", "GROUPS", "WALK", "TRAIL", "ACYCLIC")
_SEARCHES = ("SHORTESTPATH", "ALLSHORTESTPATHS")


class Patterns(Expressions):
    def pattern(self, paths: list[PathPattern] | None = None) -> list[LooseNode]:
        """Paths that match together, so a label or an edge in one holds in the others. Each is added to `paths`."""
        own: set[Element] = set()

        def path() -> None:
            name = self.peek().value if self.sees("=", ahead=1) else None
            is_shortest = self.peek(2 if name else 0).key in _SEARCHES
            earlier = len(self.outline.hops)
            self.path(own)
            if paths is not None:
                paths.append(PathPattern(name, self.outline.hops[earlier:], is_shortest))

        self.separated(path)
        loose = (self.loose.pop(node) for node in own if node in self.loose and not node.names)
        return sorted(loose, key=lambda node: node.offset)

    def path(self, own: set[Element] | None = None) -> None:
        own = set() if own is None else own
        if self.peek().is_name and self.sees("=", ahead=1):
            self.bind(self.name())
            self.take()
        if self.accept_any(*_SEARCHES):
            self._group(own)
            return
        while self.accept_any(*_SELECTORS):
            if self.peek().kind in ("number", "parameter"):
                self.take()
        after_node = self._segment(own)
        # Two nodes never stand side by side, but a repeated group stands beside either.
        while self.sees("(") and (self._sees_group() or not after_node):
            after_node = self._segment(own)

    def sees_pattern(self, ahead: int = 0) -> bool:
        """Whether a parenthesis opens a node with a relationship, as opposed to arithmetic."""
        if not self._sees_node(ahead):
            return False
        ahead = self.past_bracket(ahead)
        ahead += self.sees("<", ahead=ahead)
        if not self.sees("-", ahead=ahead):
            return False
        ahead = self.past_bracket(ahead + 1) if self.sees("[", ahead=ahead + 1) else ahead + 1
        return self.sees("-", ">", ahead=ahead) or (
            self.sees("-", ahead=ahead) and self._sees_node(ahead + 1)
        )

    def _sees_node(self, ahead: int) -> bool:
        after = self.peek(ahead + 1 + self.peek(ahead + 1).is_name)
        return self.sees("(", ahead=ahead) and after.key in (")", ":", "{", "WHERE", "IS")

    def _sees_group(self) -> bool:
        return self.sees("(", "(") or (self.sees("(") and self.sees("=", ahead=2))

    def _segment(self, own: set[Element]) -> bool:
        """Reads a group or a chain of nodes, and says whether it was a chain."""
        if self._sees_group():
            self._group(own)
            self._quantifier()
            return False
        left = self._node(own)
        while self.sees("-") or self.sees("<", "-"):
            left = self._hop(left, own)
        return True

    def _group(self, own: set[Element]) -> None:
        self.expect("(")
        self.path(own)
        self.where()
        self.expect(")")

    def _node(self, own: set[Element]) -> Element:
        if self.peek().is_name and self.peek().value in self.scope:
            # Old Cypher needs no parentheses around a node that is only a variable.
            return self._element("node", self.name(), own)
        self.expect("(")
        variable = self._variable()
        is_new, label_offset = variable is None or variable.value not in self.scope, self.previous.end
        self.outline.joins_labels |= self.sees(":") and self.peek(2).key in (":", "&")
        node = self._element("node", variable, own)
        if is_new and not node.names:
            self.loose[node] = LooseNode(variable, label_offset)
        self._conditions(node)
        self.expect(")")
        return node

    def _variable(self) -> Token | None:
        token, after = self.peek(), self.peek(1)
        is_keyword = token.key in ("WHERE", "IS") and after.key not in (")", "]", ":", "{", "*", "WHERE")
        return self.name() if token.is_name and not is_keyword else None

    def _element(self, kind: ElementKind, variable: Token | None, own: set[Element]) -> Element:
        names = self.label_expression(kind) if self.accept_any(":", "IS") else set()
        known = self.scope.get(variable.value) if variable else None
        if isinstance(known, Element) and (known in own or not names):
            known.names |= names
            return known
        # A label that an optional or inner pattern adds to a variable doesn't hold outside that pattern.
        element = Element(kind, names | known.names if isinstance(known, Element) else names)
        own.add(element)
        if variable:
            self.bind(variable, element)
        return element

    def _conditions(self, element: Element) -> None:
        if self.sees("{"):
            self.map_literal(element)
        elif self.peek().kind == "parameter":
            self.take()
        self.where()

    def map_literal(self, owner: Element | None = None) -> None:
        def entry() -> None:
            key = self.take() if self.peek().kind == "text" and not owner else self.name("a key")
            self.expect(":")
            value = self.expression()
            if owner:
                self.outline.properties.append(use := PropertyUse(owner, key))
                self.note_text_test(Lookup(use), "=", value)

        self.expect("{")
        if not self.sees("}"):
            self.separated(entry)
        self.expect("}")

    def _hop(self, left: Element, own: set[Element]) -> Element:
        start = self.peek().start
        heads = [self.take()] if self.sees("<") else []
        self.expect("-")
        edge, fewest = self._edge(own) if self.accept("[") else (Element("edge"), None)
        self.expect("-")
        if self.sees(">"):
            heads.append(self.take())
        end = self.previous.end
        fewest = self._quantifier() if fewest is None else fewest
        right = self._node(own)
        if fewest != 0 or left not in self.loose or right not in self.loose:
            # An optional or inner pattern says nothing of a node that was matched before it.
            for node in {left, right} & own:
                self.loose.pop(node, None)
        head = heads[0] if len(heads) == 1 else None
        self.outline.hops.append(
            PatternHop(left, edge, right, head, start, end, fewest is not None, fewest == 0)
        )
        return right

    def _edge(self, own: set[Element]) -> tuple[Element, int | None]:
        """Reads what is between square brackets. Gives the edge, and its fewest hops if it repeats."""
        variable = self._variable()
        edge, fewest = self._element("edge", variable, own), None
        if self.accept("*"):
            self._search_mode(edge)
            fewest = self._bound(default=1)
            if self.accept(".."):
                self._bound(default=0)
            if self.sees("("):
                self._step_filter(edge)
        self._conditions(edge)
        self.expect("]")
        if variable and fewest is not None:
            self.bind(variable, Many(edge))
        return edge, fewest

    def _bound(self, default: int) -> int:
        """Reads a hop count if there is one. Only whether it is zero matters."""
        if self.peek().kind != "number":
            return default
        return 1 if self.take().value.strip("0") else 0

    def _quantifier(self) -> int | None:
        """Reads Neo4j's `+`, `*` or `{1,3}`, and gives the fewest repeats."""
        if self.accept_any("+", "*"):
            return int(self.previous.key == "+")
        if not (self.sees("{", ",") or (self.sees("{") and self.peek(1).kind == "number")):
            return None
        self.take()
        fewest = self._bound(default=0)
        if self.accept(","):
            self._bound(default=0)
        self.expect("}")
        return fewest

    def _search_mode(self, edge: Element) -> None:
        """Ladybug's `* SHORTEST`, `* ALL WSHORTEST(weight)` and the like."""
        self.accept("ALL")
        if self.accept("WSHORTEST", "("):
            self.lookup(edge)
            self.expect(")")
        else:
            self.accept_any("SHORTEST", "TRAIL", "ACYCLIC")

    def _step_filter(self, edge: Element) -> None:
        """Ladybug's `(r, n | WHERE … | {r.a}, {n.b})`, which applies to each step of a repeated hop."""
        with self.inner_scope():
            self.expect("(")
            self.bind(self.name(), edge)
            self.expect(",")
            self.bind(self.name(), Element("node"))
            if self.accept("|", "WHERE"):
                self.expression(until="|")
            if self.accept("|"):
                self.separated(self._kept_properties)
            self.expect(")")

    def _kept_properties(self) -> None:
        self.expect("{")
        if not self.sees("}"):
            self.separated(self.expression)
        self.expect("}")
