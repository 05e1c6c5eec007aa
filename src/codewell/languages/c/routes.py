"""Crow, and the handlers that Drogon registers by a call."""

from tree_sitter import Node

from codewell.graph.routes.frameworks import Frameworks
from codewell.graph.routes.sketch import Chain, Step, Term
from codewell.graph.routes.values import Call, Router, Value, verbs_of
from codewell.languages import sketcher as shapes


def _declaration(sketcher: shapes.Sketcher, node: Node) -> Term:
    """`crow::Blueprint api("v1")` makes a router."""
    declarator = shapes.part(node, "declarator")
    listed = shapes.part(declarator, "value") if declarator else None
    if (
        declarator is None
        or listed is None
        or not sketcher.text(shapes.part(node, "type")).endswith("Blueprint")
    ):
        return sketcher.block(node)
    made = Chain([Step("Blueprint", node.start_byte, sketcher.terms(listed))])
    return sketcher.assign(shapes.part(declarator, "declarator"), made)


class CppRoutes(Frameworks):
    syntax = shapes.Syntax(
        sign=r"\bCROW_(?:BP_)?ROUTE\(|\.(?:registerHandler|register_blueprint)\(",
        shapes={
            "identifier": shapes.name,
            "string_literal raw_string_literal": shapes.string,
            "qualified_identifier": shapes.link(None, "name"),
            "field_expression": shapes.link("argument", "field"),
            "call_expression": shapes.link("function", arguments="arguments"),
            "initializer_list": shapes.items,
            "declaration": _declaration,
            "function_definition lambda_expression": shapes.function(None),
        },
    )
    keeps_last_slash = True

    def called(self, call: Call) -> Value:
        receiver = call.receiver
        match call.name:
            case "CROW_ROUTE":
                return Router(call.text(1), is_root=True, methods=["GET"])
            case "CROW_BP_ROUTE":
                return Router(call.text(1), self.run.router(call.get(0)), methods=["GET"])
            case "Blueprint":
                return Router(call.text(0))
            case "register_blueprint":
                return self.mount(
                    call, receiver if isinstance(receiver, Router) else Router(is_root=True), "", call.get(0)
                )
            case "methods" if isinstance(receiver, Router):
                receiver.methods = verbs_of(call.arguments)
                return receiver
            case "" if isinstance(receiver, Router):
                return self.add(call, receiver, [], "", call.get(0))
            case "registerHandler":
                return self.add(call, Router(is_root=True), verbs_of(call.get(2)), call.text(0), call.get(1))
        return None
