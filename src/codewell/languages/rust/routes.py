"""axum, Actix Web and Rocket."""

import re

from tree_sitter import Node

from codewell.graph.routes import paths
from codewell.graph.routes.frameworks import Frameworks
from codewell.graph.routes.sketch import Chain, Items, Join, Pair, Step, Term
from codewell.graph.routes.values import Call, Code, Router, Unknown, Value, code_of, each, name_of, verbs_of
from codewell.languages import sketcher as shapes

_VERBS = [verb.lower() for verb in paths.VERBS]


def _tokens(sketcher: shapes.Sketcher, node: Node | None) -> list[Term]:
    """The arguments of a macro or an attribute: strings, `key = "value"`, and paths."""
    groups: list[list[Node]] = [[]]
    for token in node.children if node else ():
        if token.type == ",":
            groups.append([])
        elif token.is_named and not token.is_extra:
            groups[-1].append(token)
    terms: list[Term] = []
    for group in filter(None, groups):
        if all(token.type in ("identifier", "crate", "super", "self") for token in group):
            terms.append(Chain([Step(sketcher.text(token), token.start_byte) for token in group]))
        elif len(group) == 2 and group[0].type == "identifier":
            terms.append(Pair(sketcher.text(group[0]), sketcher.term(group[1])))
        else:
            terms.append(sketcher.term(group[0]))
    return terms


def _macro(sketcher: shapes.Sketcher, node: Node) -> Term:
    name, given = (
        sketcher.text(shapes.part(node, "macro")),
        _tokens(sketcher, shapes.part(node, ":token_tree")),
    )
    if name == "format" and given and isinstance(template := given.pop(0), str):
        pieces = re.split(r"(?<!\{)\{(\w*)\}(?!\})", template)
        parts: list[Term] = [piece.replace("{{", "{").replace("}}", "}") for piece in pieces]
        for number in range(1, len(pieces), 2):
            named = Chain([Step(pieces[number], 0)])
            parts[number] = named if pieces[number] or not given else given.pop(0)
        return Join(parts)
    return Join(given) if name == "concat" else Items(given) if name.endswith(("routes", "vec")) else None


def _attribute(sketcher: shapes.Sketcher, node: Node) -> Term:
    name = sketcher.text(shapes.part(node, 0)).rpartition(":")[2]
    return Chain([Step(name, node.start_byte, _tokens(sketcher, shapes.part(node, "arguments")))])


class RustRoutes(Frameworks):
    syntax = shapes.Syntax(
        sign=rf"""#\[(?:\w+::)?(?:{"|".join(_VERBS)}|route)\("|\.(?:route|nest|nest_service|mount)\(|routes!"""
        r"|\b(?:Router|App)::(?:<.*>::)?new\(\)|\bweb::(?:scope|resource)\(|\bServiceConfig\b|-> *Router\b",
        shapes={
            "identifier": shapes.name,
            "string_literal raw_string_literal": shapes.string,
            "scoped_identifier": shapes.link("path", "name"),
            "field_expression": shapes.link("value", "field"),
            "call_expression": shapes.link("function", arguments="arguments"),
            "generic_function": shapes.only("function"),
            "generic_type": shapes.link(None, "type"),
            "macro_invocation": _macro,
            "attribute": _attribute,
            "array_expression": shapes.items,
            "let_declaration": shapes.assignment("pattern", "value"),
            "const_item static_item": shapes.assignment("name", "value"),
            "assignment_expression": shapes.assignment("left", "right"),
            "return_expression": shapes.returned,
            "function_item closure_expression": shapes.function(),
            "mod_item": lambda sketcher, node: (
                None
                if "test" in sketcher.text(shapes.part(node, "name"))
                else shapes.only("body")(sketcher, node)
            ),
            "use_declaration struct_item enum_item macro_definition inner_attribute_item": shapes.nothing,
        },
        marks=("attribute_item",),
    )
    keeps_last_slash = True

    def defined(self, code: Code) -> None:
        for mark in code.marked(*_VERBS, "route"):
            if isinstance(path := mark.get(0, "uri"), str):
                verbs = verbs_of(mark.name) or verbs_of(mark.get(None, "method"))
                self.add(mark, code, verbs, path.partition("?")[0], code)

    def called(self, call: Call) -> Value:
        receiver, first = call.receiver, call.get(0)
        is_router = isinstance(receiver, Router)
        match call.name:
            case "new" if name_of(receiver) in ("Router", "App", "OpenApiRouter"):
                return Router(is_root=True if name_of(receiver) == "App" else None)
            case "build" | "custom" | "ignite" if name_of(receiver) == "rocket":
                return Router(is_root=True)
            case "scope" | "resource" if isinstance(first, str) and not is_router:
                return Router(first, name=f"{call.name}({first})")
            case "route" if isinstance(inner := call.get(-1), Router) and receiver is not None:
                return self.mount(call, receiver, call.text(0) if inner is not first else "", inner)
            case "nest" | "nest_service" | "route_service" | "mount" if len(call.arguments) == 2:
                given = [self._routed(call, one) for one in each(call.get(1))]
                return self.mount(call, receiver, call.text(0) + paths.ABSORBING, list(given))
            case "merge" | "service" if is_router or (call.name == "service" and receiver is not None):
                return self.mount(call, receiver, "", [self._routed(call, one) for one in each(first)])
            case "configure" if is_router:
                self.run.invoke(first, [receiver])
                return receiver
            case "to" if isinstance(receiver, Router):
                return self.add(call, receiver, [], "", first)
            case name if name in (*_VERBS, "any") and not call.arguments and name_of(receiver) in ("web", ""):
                return Router(methods=verbs_of(name))
            case name if name in (*_VERBS, "any") and len(call.arguments) == 1 and self._is_handler(call):
                return self.add(call, receiver if is_router else Router(), verbs_of(name), "", first)
        return None

    def _is_handler(self, call: Call) -> bool:
        is_free = call.receiver is None or name_of(call.receiver) == "routing"
        code = code_of(call.get(0))
        return isinstance(call.receiver, Router) or (is_free and code is not None and code.is_function)

    def _routed(self, call: Call, value: Value) -> Value:
        """A function with a route's attribute stands for that route. A macro gives only its name."""
        if isinstance(value, Unknown) and value.name.isidentifier():
            names = [name for name in value.declaration.split(".") if name not in ("crate", "super", "self")]
            symbol = self.run.lookup.defined(call.frame.file, *names or [value.name])
            found = self.run.code(symbol) if symbol else None
            value = found if found and found.marks else value
        return self.run.router(value) if isinstance(value, Code) and value.marks else value
