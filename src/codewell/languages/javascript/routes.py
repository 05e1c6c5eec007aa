"""Express, Koa, Hono, Fastify and NestJS; and the routes that Next.js and SvelteKit take from paths."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace

from tree_sitter import Node

from codewell.graph import ir
from codewell.graph.files import File, Symbol, join
from codewell.graph.routes import paths
from codewell.graph.routes.frameworks import Frameworks
from codewell.graph.routes.sketch import Assign, Block, Chain, Function, Pair, Step, Term
from codewell.graph.routes.values import (
    Call,
    Code,
    Router,
    Unknown,
    Value,
    code_of,
    each,
    entry,
    name_of,
    text_of,
    verbs_of,
)
from codewell.languages import sketcher as shapes

_VERBS = [verb.lower() for verb in paths.VERBS]
_NEST_VERBS = (*map(str.title, _VERBS), "All", "Sse")
_MAKERS = {
    "express": "express",
    "fastify": "fastify",
    "koa": "Koa",
    "@koa/router": "Router",
    "koa-router": "Router",
}
_BY_PLACE = re.compile(
    r"(?:src/)?(?:app(?P<app>(?:/.*)?)/(?P<kind>route|page)\.[jt]sx?"
    r"|pages(?P<pages>/(?!_).*)\.[jt]sx?"
    r"|routes(?P<kit>(?:/.*)?)/\+(?P<part>server\.[jt]s|page\.server\.[jt]s|page(?:@\w*)?\.svelte))"
)
_CALL = shapes.link("function", arguments="arguments")
_NEXT_CONFIGURATIONS = tuple(f"next.config.{ending}" for ending in ("js", "mjs", "cjs", "ts"))
_BASE_PATH = re.compile(r"""(?m)^[^/\n]*\b(?:basePath|base)(?::\s*["']([^"']*)["']|[:,])""")


def _assignment(sketcher: shapes.Sketcher, node: Node) -> Term:
    """An export is a variable of the module."""
    left, value = shapes.part(node, "left"), sketcher.term(shapes.part(node, "right"))
    found, written = sketcher.assign(left, value), sketcher.text(left)
    if isinstance(found, Assign) and (export := re.fullmatch(r"(?:module\.)?exports(?:\.(\w+))?", written)):
        found.target = Chain([Step(export[1] or ir.WHOLE_MODULE, found.target.steps[-1].at)])
    return found


def _export(sketcher: shapes.Sketcher, node: Node) -> Term:
    value = sketcher.term(shapes.part(node, "declaration") or shapes.part(node, "value"))
    keyword = next((child for child in node.children if child.type == "default"), None)
    if keyword is None or value is None:
        return value
    definition = sketcher.definition_at.get(keyword.start_byte, -1)
    if isinstance(value, Function) and value.definition < 0:
        value.definition = definition
    return Assign(Chain([Step(ir.DEFAULT_EXPORT, keyword.start_byte)]), value, definition)


def _statements(sketcher: shapes.Sketcher, node: Node) -> Term:
    """A function may be called above its declaration."""
    ordered = sorted(sketcher.children(node), key=lambda child: child.type != "function_declaration")
    parts: list[Term] = [term for child in ordered if (term := sketcher.term(child)) is not None]
    return Block(parts) if parts else None


def _call(sketcher: shapes.Sketcher, node: Node) -> Term | shapes.Link:
    is_test = sketcher.source.startswith((b"describe(", b"it(", b"test("), node.start_byte)
    return None if is_test else _CALL(sketcher, node)


def _shorthand(sketcher: shapes.Sketcher, node: Node) -> Term:
    name = sketcher.text(node)
    return Pair(name, Chain([Step(name, node.start_byte)]))


def _method(sketcher: shapes.Sketcher, node: Node) -> Term:
    found = shapes.function()(sketcher, node)
    assert isinstance(found, Function)
    return Pair(found.name, found) if node.parent and node.parent.type == "object" else found


class EcmaRoutes(Frameworks):
    syntax = shapes.Syntax(
        sign=rf"""\.(?:{"|".join(_VERBS)}|all|del|use)(?:<[^(]*>)?\(\s*\[?(?:["'`](?:[/*$][^"'`]*)?["'`]"""
        r"|[\w.]*(?i:path|prefix|route|url)[^,()\n]*) *[,\]]|\.(?:route|routes|basePath|setGlobalPrefix)\("
        r"|\b(?:express|[Ff]astify|Router|Koa|(?:OpenAPI)?Hono)(?:<[^(]*>)?\("
        r"|\b(?:app|router|fastify|server)\.(?:use|register)\(|@Controller\(|RouterModule\."
        r"|\.enableVersioning\(|\)\((?:app|router)[,)]|\((?:app|router)(?:: \w+)?\) *(?:=>|\{)"
        r"""|require\(["'](?:express|fastify|koa-router)["']\)\(""",
        shapes={
            "identifier this import": shapes.name,
            "string template_string": shapes.string,
            "binary_expression": shapes.joined,
            "member_expression": shapes.link("object", "property"),
            "subscript_expression": shapes.indexed,
            "ternary_expression": shapes.choice(1, -1),
            "call_expression": _call,
            "new_expression": shapes.link("constructor", arguments="arguments"),
            "pair": shapes.pair("key", "value"),
            "shorthand_property_identifier": _shorthand,
            "array object": shapes.items,
            "variable_declarator public_field_definition": shapes.assignment("name", "value"),
            "field_definition": shapes.assignment("property", "value"),
            "assignment_expression": _assignment,
            "export_statement": _export,
            "statement_block": _statements,
            "return_statement": shapes.returned,
            "for_in_statement": shapes.loop("left", "right", "body"),
            "function_declaration function_expression arrow_function": shapes.function(),
            "method_definition": _method,
            "class class_declaration abstract_class_declaration": shapes.function(None, is_class=True),
            "regex": lambda sketcher, node: f"({sketcher.text(shapes.part(node, 'pattern'))})",
            "as_expression satisfies_expression": shapes.only(0),
            "import_statement interface_declaration type_alias_declaration object_pattern array_pattern"
            " jsx_element jsx_self_closing_element": shapes.nothing,
        },
        marks=("decorator",),
    )
    applications = r"^app$|: *(?:express\.)?(?:Express|Application)\b"
    conventional_paths = _BY_PLACE.pattern

    def __init__(self) -> None:
        self._controllers: list[Code] = []
        self._nest_calls: list[Call] = []

    def called(self, call: Call) -> Value:
        receiver, first = call.receiver, call.get(0)
        package = call.callee.package if isinstance(call.callee, Unknown) else ""
        is_whole_package = package in _MAKERS and (receiver is None or not call.name)
        is_router = isinstance(receiver, Router) or self.is_router_name(name_of(receiver))
        match _MAKERS[package] if is_whole_package and call.name not in ("Router", "json") else call.name:
            case "require" | "import" if receiver is None and isinstance(first, str):
                module = self.run.lookup.module(call.frame.file, first)
                return self.run.exported(module) if module else Unknown(first, package=first)
            case "express" | "Koa" | "fastify" | "Fastify" if not call.arguments or isinstance(
                first, dict | list
            ):
                return Router(is_root=True)
            case "Hono" | "OpenAPIHono":
                return Router(is_root=None)
            case "Router":
                return Router(text_of(entry(first, "prefix")))
            case "prefix" if isinstance(receiver, Router):
                receiver.prefix = call.text(0)
                return receiver
            case "basePath" if is_router:
                return self.run.router(receiver).child(call.text(0))
            case "route" if receiver is not None:
                return self._route(call)
            case "on" if is_router and len(call.arguments) > 2 and verbs_of(first):
                return [self.add(call, receiver, verbs_of(first), one, call.get(-1)) for one in call.texts(1)]
            case "use" if is_router:
                return self._use(call)
            case "register" if is_router or name_of(receiver) in ("fastify", "instance"):
                return self._register(call)
            case "setGlobalPrefix" | "enableVersioning":
                self._nest_calls.append(call)
            case "register" | "forRoutes" if name_of(receiver) == "RouterModule":
                self._nest_calls.append(call)
            case "join" | "resolve" if package in ("path", "node:path"):
                return "/".join(map(text_of, call.arguments))
            case name if name in (*_VERBS, "all", "del"):
                return self._verb(call, verbs_of("delete" if name == "del" else name))
        return None

    def _verb(self, call: Call, verbs: list[str]) -> Value:
        receiver, arguments = call.receiver, call.arguments
        last = (each(call.get(-1)) or [None])[-1]
        handler = entry(last, "handler") or last
        if isinstance(receiver, Router) and receiver.settings.get("path") is receiver:
            return self.add(call, receiver, verbs, "", handler)
        is_named = len(arguments) > 2 and call.text(1).startswith("/")  # Koa's may have a name first
        path = call.get(1 if is_named else 0)
        if not self.is_route(replace(call, arguments=[*arguments[:-1], handler]), path):
            return None
        for one in each(path):
            self.add(call, receiver, verbs, text_of(one), handler)
        return self.run.router(receiver)

    def _route(self, call: Call) -> Value:
        first, receiver = call.get(0), call.receiver
        if isinstance(first, dict) and (url := first.get("url") or first.get("path")) is not None:
            return self.add(call, receiver, verbs_of(first.get("method")), text_of(url), first.get("handler"))
        if not isinstance(receiver, Router) and not self.is_router_name(name_of(receiver)):
            return None
        if len(call.arguments) > 1:
            return self.mount(call, receiver, call.text(0), call.get(1))
        path = self.run.router(receiver).child(call.text(0))
        path.settings["path"] = path
        return path

    def _use(self, call: Call) -> Router:
        """What is not seen to be a router is taken for middleware. One that was missed says so itself."""
        first = (each(call.get(0)) or [None])[0]
        has_prefix = isinstance(first, str) or (len(call.arguments) > 1 and _is_setting(first))
        for one in each(call.arguments):
            if isinstance(one, Unknown) and one.declaration and one is not first:
                one = self.run.router(one)  # a field or a parameter, which may turn out to hold one
            for prefix in call.texts(0) if has_prefix else [""]:
                self.mount(call, call.receiver, prefix, one if isinstance(one, Router) else None)
        return self.run.router(call.receiver)

    def _register(self, call: Call) -> Router:
        plugin, options = call.get(0), call.get(1)
        parent = self.run.router(call.receiver)
        prefix = text_of(entry(options, "prefix") or entry(entry(options, "options"), "prefix"))
        if isinstance(plugin, Unknown) and "autoload" in plugin.package:
            self._autoload(call, parent.child(prefix), text_of(entry(options, "dir")))
        elif code_of(plugin):
            self.run.invoke(plugin, [parent.child(prefix), options])
        elif not (isinstance(plugin, Unknown) and plugin.package):
            self.mount(call, parent, prefix, plugin)
        return parent

    def _autoload(self, call: Call, router: Router, written: str) -> None:
        """Each folder is a prefix, and `_id` a parameter."""
        folder = posixpath.normpath(
            posixpath.join(call.frame.file.folder, written.rpartition("\0")[2].lstrip("/"))
        )
        files = self.run.files
        inside = [
            p for p in sorted(files.languages) if p.startswith(f"{folder}/") and files.language_of(p).routes
        ]
        for file in files.load(path for path in inside if not files.table.is_test_path(path)):
            own = self.run.module(file).names.get("autoPrefix")
            prefix = text_of(own) or re.sub("/_+", "/:", file.folder[len(folder) :])
            self.run.invoke(self.run.exported(file), [router.child(prefix)])

    # NestJS

    def defined(self, code: Code) -> None:
        if code.marked("Controller"):
            self._controllers.append(code)

    def _nest(self, controller: Code) -> None:
        [mark, *_] = controller.marked("Controller")
        options = mark.get(0)
        prefixes = each(entry(options, "path") if isinstance(options, dict) else options) or [""]
        for method in self.methods(controller):
            for verb in method.marked(*_NEST_VERBS):
                versions = [one.get(0) for one in method.marked("Version")] or entry(options, "version")
                verbs = verbs_of("get" if verb.name == "Sse" else verb.name)
                for path in [paths.join(text_of(one), own) for one in prefixes for own in verb.texts(0)]:
                    for root in self._nest_roots(controller.symbol.file, versions, path):
                        self.add(verb, Router(root, is_root=True), verbs, path, method)

    def _nest_roots(self, file: File, versions: Value, path: str) -> list[str]:
        project = self.project_of(file.path, "package.json", "project.json")
        calls = {
            call.name: call
            for call in self._nest_calls
            if self.project_of(call.frame.file.path, "package.json", "project.json") == project
        }
        root = ""
        if call := calls.get("setGlobalPrefix"):
            excluded = (entry(one, "path") or one for one in each(entry(call.get(1), "exclude")))
            request = paths.requested(path)
            root = "" if any(paths.matches(text_of(one), request) for one in excluded) else call.text(0)
        roots = [root]
        if (call := calls.get("enableVersioning")) and name_of(entry(call.get(0), "type")) in ("URI", ""):
            chosen = each(versions or entry(call.get(0), "defaultVersion")) or [None]
            roots = [paths.join(root, f"v{one}" if isinstance(one, str) else "") for one in chosen]
        if calls.keys() & {"register", "forRoutes"}:
            return [paths.join(one, paths.gap("the prefix that RouterModule gives")) for one in roots]
        return roots

    # Routes by place

    def finish(self, files: Sequence[File]) -> None:
        for controller in self._controllers:
            self._nest(controller)
        for path in sorted(filter(_BY_PLACE.search, self.run.files.languages)):
            project = self.project_of(path, "package.json")
            place = _BY_PLACE.fullmatch(path.removeprefix(project).lstrip("/"))
            if place and (place["part"] or self._is_next(project)):
                self._by_place(self.run.files[path], place)

    def _is_next(self, project: str) -> bool:
        is_configured = any(join(project, name) in self.run.files for name in _NEXT_CONFIGURATIONS)
        return is_configured or any('"next":' in text for text in self.texts([join(project, "package.json")]))

    def _by_place(self, file: File, place: re.Match[str]) -> None:
        folder = place["app"] or place["kit"] or (place["pages"] or "").removesuffix("/index")
        if place["kind"] and "/_" in folder:
            return  # a private folder
        path = re.sub(r"/(?:\([^/]*\)|@[^/]*)(?=/|$)", "", folder)  # groups and slots
        root = Router(self._base_path(file), is_root=True)
        for name, verb in self._exports_served(file, place).items():
            symbol = self.run.lookup.exported(file, name) if file.is_deep else None
            if symbol or name == ir.DEFAULT_EXPORT or name in file.scopes[file.facts.exports].names:
                handler = self.run.code(symbol or Symbol(file, -1))
                line = handler.symbol.definition.start_line if handler.symbol.file is file else 1
                self.add(self.at(Symbol(file, -1), line), root, [verb], path, handler)

    def _exports_served(self, file: File, place: re.Match[str]) -> dict[str, str]:
        """Each with its verb. A page that has a `load` on the server is listed once, with that."""
        part = place["part"] or ""
        if place["kind"] == "route" or part.startswith("server"):
            return {verb: verb for verb in paths.VERBS} | {"fallback": paths.ANY}
        if part.startswith("page.server"):
            return {"load": "GET", "actions": "POST"}
        if (place["pages"] or "").startswith("/api/"):
            return {ir.DEFAULT_EXPORT: paths.ANY}
        files = self.run.files
        servers = [path for ending in "jt" if (path := f"{file.folder}/+page.server.{ending}s") in files]
        is_loaded = any(self.run.lookup.exported(files[path], "load") for path in servers)
        return {} if is_loaded else {ir.DEFAULT_EXPORT: "GET"}

    def _base_path(self, file: File) -> str:
        project = self.project_of(file.path, "package.json")
        for text in self.texts(join(project, name) for name in (*_NEXT_CONFIGURATIONS, "svelte.config.js")):
            if found := _BASE_PATH.search(text):
                return paths.gap("its base path") if found[1] is None else found[1]
        return ""


def _is_setting(value: Value) -> bool:
    """`config.prefix`, rather than a middleware. One that could be either shows as a gap in the path."""
    if not isinstance(value, Unknown):
        return False
    is_made_by_a_call = "(" in value.name + value.declaration
    is_middleware = is_made_by_a_call or bool(value.package) or bool(value.code and value.code.is_function)
    return not is_middleware or bool(re.search(r"(?i)prefix|path|url|base|root|^get\(", value.name))
