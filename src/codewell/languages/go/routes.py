"""net/http, Gin, chi, Echo, gorilla/mux, and those that look like them."""

from tree_sitter import Node

from codewell.graph.routes import paths
from codewell.graph.routes.frameworks import Frameworks
from codewell.graph.routes.sketch import Loop, Term
from codewell.graph.routes.values import Call, Code, Router, Unknown, Value, name_of, text_of, verbs_of
from codewell.languages import sketcher as shapes

_ADDERS = "|".join([*paths.VERBS, *map(str.title, paths.VERBS), "Any|All|Handle|HandleFunc|Route|Mount"])
_APPLICATIONS = {"gin": ("Default", "New"), "echo": ("New",), "fiber": ("New",), "httprouter": ("New",)}


def _ranged(sketcher: shapes.Sketcher, node: Node) -> Term:
    clause = shapes.part(node, ":range_clause")
    if clause is None:
        return sketcher.block(node)
    variable = sketcher.text(shapes.part(clause, "left")).rpartition(",")[2].strip()
    return Loop(
        variable, sketcher.term(shapes.part(clause, "right")), sketcher.term(shapes.part(node, "body"))
    )


class GoRoutes(Frameworks):
    syntax = shapes.Syntax(
        sign=rf"""\.(?:{_ADDERS})\(\s*(?:["`](?:[A-Z]+ +)?(?:[/:*][^"` ]*)?["`]"""
        r"|[^,()\n]*(?:\+|(?i:path|prefix|route|pattern))[^,()\n]*) *,|\.(?:Group|PathPrefix)\("
        r"""|\.(?:Method|Methods|MethodFunc|Add|Match|Handle)\((?:http\.|"[A-Z]+")"""
        r"|\b(?:gin\.(?:Engine|RouterGroup|IRout|Default|New\()|echo\.(?:Echo|Group|New\()"
        r"|fiber\.(?:App|Router|New)|(?:chi|mux)\.(?:New)?(?:Router|Mux)|(?:New)?ServeMux"
        r"|httprouter\.(?:New|Router))",
        shapes={
            "identifier": shapes.name,
            "interpreted_string_literal raw_string_literal": shapes.string,
            "binary_expression": shapes.joined,
            "selector_expression": shapes.link("operand", "field"),
            "index_expression": shapes.indexed,
            "call_expression": shapes.link("function", arguments="arguments"),
            "composite_literal": shapes.only("body"),
            "literal_value": shapes.items,
            "keyed_element": shapes.pair("key", "value"),
            "short_var_declaration assignment_statement": shapes.assignment("left", "right"),
            "var_spec const_spec": shapes.assignment("name", "value"),
            "return_statement": lambda sketcher, node: shapes.returned(
                sketcher, shapes.part(node, 0) or node
            ),
            "for_statement": _ranged,
            "function_declaration method_declaration func_literal": shapes.function(),
            "import_declaration type_declaration": shapes.nothing,
        },
    )
    keeps_last_slash = True
    applications = r"gin\.Engine|echo\.Echo|ServeMux|fiber\.App|httprouter\.Router"

    def called(self, call: Call) -> Value:
        receiver, package = call.receiver, _package_of(call)
        is_router = isinstance(receiver, Router | Unknown) and not package
        match call.name:
            case name if name in _APPLICATIONS.get(package, ()):
                return Router(is_root=True)
            case "NewRouter" | "NewMux" | "NewServeMux" if package in ("chi", "mux", "http"):
                return Router(is_root=None)
            case "Sprintf" if isinstance(template := call.get(0), str):
                for argument in call.arguments[1:]:
                    template = template.replace("%v", "%s").replace("%s", text_of(argument), 1)
                return template
            case "Join" if package == "path":
                return "/".join(text_of(one).strip("/") for one in ["", *call.arguments])
            case "StripPrefix" if isinstance(call.get(1), Router):
                return self.mount(call, Router(is_root=None), call.text(0), call.get(1))
            case "Group" | "Route" | "PathPrefix" | "Path" if is_router and call.arguments:
                return self._group(call)
            case "Methods" if is_router:
                router = self.run.router(receiver)
                router = router if router.settings.get("is_route") is router else router.child()
                router.methods = verbs_of(call.arguments)
                return router
            case "Subrouter" if isinstance(receiver, Router):
                return receiver.child()
            case "Handler" | "HandlerFunc" if isinstance(receiver, Router) and len(call.arguments) == 1:
                return self._handle(call, receiver, [], "/*" if receiver.settings.get("is_prefix") else "")
            case "Mount" if is_router and len(call.arguments) == 2:
                return self.mount(call, receiver, call.text(0), call.get(1))
            case "Handle" | "HandleFunc" if len(call.arguments) == 2:
                verb, _, pattern = call.text(0).rpartition(" ")
                mux = Router(is_root=True) if package == "http" else receiver
                is_route = isinstance(mux, Router) or "/" in pattern
                return self._handle(call, mux, verbs_of(verb), pattern) if is_route else None
            case "Handle" | "Handler" | "HandlerFunc" | "Method" | "MethodFunc" | "Add" | "Match":
                if is_router and len(call.arguments) > 2 and (verbs := verbs_of(call.get(0))):
                    return self.add(call, receiver, verbs, call.text(1), self._handler(call, 2))
            case name if (verbs_of(name) or name in ("Any", "All")) and is_router:
                if self.is_route(call, call.get(0)):
                    return self.add(call, receiver, verbs_of(name), call.text(0), self._handler(call, 1))
        return None

    def _group(self, call: Call) -> Router | None:
        first, last = call.get(0), call.get(-1)
        is_function = isinstance(first, Code)
        if not isinstance(call.receiver, Router) and not (is_function or isinstance(first, str)):
            return None
        group = self.run.router(call.receiver).child("" if is_function else text_of(first))
        group.settings |= {"is_route": group, "is_prefix": "yes" if call.name == "PathPrefix" else ""}
        if is_function or call.name == "Route":
            self.run.invoke(last, [group])
        return group

    def _handle(self, call: Call, router: Value, verbs: list[str], pattern: str) -> Router:
        """A router that is given as a handler sees the whole path. `Methods` may still follow."""
        route = self.run.router(router).child()
        route.settings["is_route"] = route
        if isinstance(inner := call.get(-1), Router):
            above = route.parent.parent if route.parent and pattern == "/*" else route
            self.mount(call, above or route, "", inner)
            return route
        return self.add(call, route, verbs, pattern, inner)

    def _handler(self, call: Call, position: int) -> Value:
        """Echo takes its middleware after the handler, and the others before."""
        file = call.frame.file
        is_echo = any("labstack/echo" in site.name for _, site in file.sites[:200])
        return call.get(position if is_echo else -1)


def _package_of(call: Call) -> str:
    """`gin` for `gin.Default()`."""
    receiver = call.receiver
    is_package = isinstance(receiver, Unknown) and receiver.name in call.frame.file.scopes[0].names
    if not is_package or call.frame.holding(name_of(receiver)):
        return ""
    return name_of(receiver)
