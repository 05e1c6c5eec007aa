"""Ktor, beside the frameworks that Kotlin shares with Java."""

import re

from tree_sitter import Node

from codewell.graph.routes import paths
from codewell.graph.routes.sketch import Chain, Join, Step, Term
from codewell.graph.routes.values import Call, Code, Router, Value, name_of, verbs_of
from codewell.languages import sketcher as shapes
from codewell.languages.java.routes import SIGN, JavaRoutes

_VERBS = [verb.lower() for verb in paths.VERBS]


def _string(sketcher: shapes.Sketcher, node: Node) -> Term:
    """The grammar leaves `$name` in the text."""
    pieces = re.split(r"(?<!\\)\$(\w+|\{[\w.]+\})", sketcher.text(node).strip('"'))
    parts: list[Term] = []
    for number, piece in enumerate(pieces):
        name = piece.strip("{}").rpartition(".")[2]
        at = sketcher.source.find(name.encode(), *node.byte_range)
        parts.append(Chain([Step(name, at)]) if number % 2 else piece.replace("\\$", "$"))
    return Join(parts) if len(parts) > 1 else parts[0]


def _typed_route(sketcher: shapes.Sketcher, node: Node) -> Term:
    """The grammar reads `get<Article> { … }` as two comparisons."""
    left, right = shapes.part(node, "left"), shapes.part(node, "right")
    if left is None or right is None or left.type != node.type or right.type != "lambda_literal":
        return shapes.joined(sketcher, node)
    verb, resource = shapes.part(left, "left"), shapes.part(left, "right")
    return Chain(
        [Step(sketcher.text(verb), node.start_byte, [sketcher.term(resource), sketcher.term(right)])]
    )


def _call(sketcher: shapes.Sketcher, node: Node) -> Term | shapes.Link:
    """`get<Article> { … }` has its type for its first argument."""
    found = shapes.link(0, None, ":value_arguments", ":annotated_lambda")(sketcher, node)
    types = shapes.part(node, ":type_arguments")
    if types and isinstance(found, shapes.Link) and sketcher.text(found.of) in _VERBS:
        found.step.arguments = [sketcher.block(types), *(found.step.arguments or [])]
    return found


class KotlinRoutes(JavaRoutes):
    syntax = shapes.Syntax(
        sign=rf"{SIGN}|\brouting *\{{|\b(?:Route|Routing)\.\w+\(|\bRouting(?:Root)?\) *\{{|@Resource\(",
        shapes={
            "identifier": shapes.name,
            "string_literal": _string,
            "binary_expression": _typed_route,
            "navigation_expression": shapes.link(0, -1),
            "index_expression": shapes.indexed,
            "call_expression": _call,
            "constructor_invocation": shapes.link(None, 0, ":value_arguments"),
            "value_argument": shapes.pair(0, -1),
            "collection_literal": shapes.items,
            "property_declaration": shapes.assignment(":variable_declaration", -1),
            "function_declaration": shapes.function(":function_value_parameters", ":function_body"),
            "lambda_literal": shapes.function(":lambda_parameters", None, is_block=True),
            "class_declaration object_declaration companion_object": shapes.function(
                None, ":class_body", is_class=True
            ),
            "import package_header": shapes.nothing,
        },
        marks=("annotation",),
        mark_lists=("modifiers",),
    )

    def called(self, call: Call) -> Value:
        block, here = call.get(-1), call.frame.router
        if call.name in ("arrayOf", "listOf"):
            return list(call.arguments)
        if not isinstance(block, Code) or not block.lines:
            is_unresolved = call.receiver is None and not isinstance(call.callee, Code)
            return self.extension(call, call.arguments) if is_unresolved else None
        path = self._path(call.get(0, "path")) if call.get(0) is not block else ""
        if call.name == "routing" or (call.name == "install" and name_of(call.get(0)).startswith("Routing")):
            inner = Router(is_root=True)
        elif call.receiver is not None or call.frame.holder is None:
            return None
        elif call.name in ("route", "method"):
            inner = here.child(path if call.name == "route" else "")
            inner.methods = verbs_of(call.arguments[1 if call.name == "route" else 0 :]) or here.methods
        elif call.name in (*_VERBS, "handle", "webSocket", "sse"):
            verbs = [] if call.name == "handle" else verbs_of(call.name) or ["GET"]
            return self.add(call, here, verbs, path, block)
        else:
            return None
        self.run.invoke(block, router=inner)
        return inner

    def _path(self, given: Value) -> str:
        """A string, or a class of typed routes, whose path starts with that of the class around it."""
        if not isinstance(given, Code):
            return given if isinstance(given, str) else paths.gap(name_of(given))
        marks, outer = given.marked("Resource"), given.symbol.parent
        above = self._path(self.run.code(outer)) if outer.number >= 0 else ""
        return paths.join(above, marks[0].text(0, "path") if marks else paths.gap(given.name))
