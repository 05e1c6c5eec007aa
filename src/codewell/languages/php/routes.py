"""Laravel and Symfony."""

import posixpath
import re
from collections.abc import Sequence

from tree_sitter import Node

from codewell.graph.files import File, join
from codewell.graph.routes import paths
from codewell.graph.routes.frameworks import Frameworks
from codewell.graph.routes.resources import singular
from codewell.graph.routes.sketch import Chain, Pair, Step, Term
from codewell.graph.routes.values import (
    Call,
    Code,
    Router,
    Value,
    code_of,
    each,
    entry,
    name_of,
    text_of,
    verbs_of,
)
from codewell.languages import sketcher as shapes

_ACTIONS = (
    ("index", ["GET"], ""),
    ("create", ["GET"], "create"),
    ("store", ["POST"], ""),
    ("show", ["GET"], "{}"),
    ("edit", ["GET"], "{}/edit"),
    ("update", ["PUT", "PATCH"], "{}"),
    ("destroy", ["DELETE"], "{}"),
)
_SETTINGS = (
    "prefix",
    "name",
    "as",
    "controller",
    "namespace",
    "middleware",
    "withoutMiddleware",
    "domain",
    "where",
)
_YAML_ENTRY = re.compile(r"(?m)^([\w.-]+):\s*\n((?:[ \t]+.*\n?|\n)+)")


def _required(sketcher: shapes.Sketcher, node: Node) -> Term:
    return Chain([Step("require", node.start_byte, sketcher.terms(node))])


def _class_constant(sketcher: shapes.Sketcher, node: Node) -> Term | shapes.Link:
    is_class = sketcher.text(shapes.part(node, -1)) == "class"
    return (shapes.only(0) if is_class else shapes.link(0, -1))(sketcher, node)


def _element(sketcher: shapes.Sketcher, node: Node) -> Term:
    terms = sketcher.terms(node)
    return Pair(terms[0], terms[1]) if len(terms) == 2 else terms[0] if terms else None


class PhpRoutes(Frameworks):
    syntax = shapes.Syntax(
        sign=r"\bRoute::\w+\(|\$(?:router|app|group)->(?:get|post|put|patch|delete|group)\(['\"]/|->withRouting\("
        r"|(?m:(?:#\[|\), |^\s+)(?:[\w\\]*\\)?Route\()",
        shapes={
            "name variable_name": shapes.name,
            "qualified_name": shapes.link(None, -1),
            "string encapsed_string": shapes.string,
            "binary_expression": shapes.joined,
            "subscript_expression": shapes.indexed,
            "conditional_expression": shapes.choice(-2, -1),
            "class_constant_access_expression": _class_constant,
            "member_access_expression": shapes.link("object", "name"),
            "member_call_expression": shapes.link("object", "name", "arguments"),
            "scoped_call_expression": shapes.link("scope", "name", "arguments"),
            "function_call_expression": shapes.link("function", arguments="arguments"),
            "attribute": shapes.link(None, 0, "parameters"),
            "argument": shapes.pair("name", -1),
            "array_creation_expression": shapes.items,
            "array_element_initializer": _element,
            "assignment_expression": shapes.assignment("left", "right"),
            "const_element": shapes.assignment(0, -1),
            "require_expression require_once_expression": _required,
            "include_expression include_once_expression": _required,
            "return_statement": shapes.returned,
            "function_definition method_declaration anonymous_function arrow_function": shapes.function(),
            "class_declaration": shapes.function(None, is_class=True),
            "namespace_use_declaration object_creation_expression": shapes.nothing,
        },
        marks=("attribute",),
        mark_lists=("attribute_list", "attribute_group"),
    )
    keeps_last_slash = True  # for Symfony; Laravel drops it
    applications = r"^\$app$"
    conventional_paths = r"Controller\.php$"
    named_request = r"""\b(?:route|to_route|generate(?:Url)?|redirectToRoute|path)\(\s*["']NAME["']"""

    def __init__(self) -> None:
        self._classes: list[Code] = []
        self._resources: list[tuple[Call, Router]] = []

    def called(self, call: Call) -> Value:
        receiver = call.receiver
        if call.name == "base_path":
            return f"/{call.text(0)}"
        if call.name == "require":
            return self._load(call, call.frame.router, call.get(0))
        if call.name == "withRouting":
            self._load(call, Router(is_root=True), call.get(None, "web"))
            self._load(
                call, Router(call.text(None, "apiPrefix") or "api", is_root=True), call.get(None, "api")
            )
            self.run.invoke(call.get(0, "using", "then"), router=Router(is_root=True))
            return Router()
        if isinstance(receiver, Router):
            return self._laravel(call, receiver)
        is_facade = name_of(receiver) in ("Route", "$router", "$app", "$group")
        return self._laravel(call, self._around(call)) if is_facade else None

    def _around(self, call: Call) -> Router:
        """A service provider's routes start from the root."""
        is_provider = "ServiceProvider" in call.frame.file.path and not call.frame.router.parent
        return Router(is_root=True) if is_provider else call.frame.router

    def _laravel(self, call: Call, router: Router) -> Value:
        match call.name:
            case "only" | "except" | "parameters" | "shallow" if "is_resource" in router.settings:
                router.settings[call.name] = call.get(0) if call.name == "parameters" else call.arguments
            case "name" if isinstance(first := router.settings.get("first"), str):
                self.rename(router, first + call.text(0))
            case name if name in _SETTINGS and not router.settings.keys() & {"first", "is_resource"}:
                return _configured(router, {name: call.get(0)})
            case "group":
                options = call.get(0) if len(call.arguments) > 1 else {}
                inner = _configured(router, {"prefix": options} if isinstance(options, str) else options)
                if isinstance(routes := call.get(-1), Code):
                    self.run.invoke(routes, [inner], inner)
                elif self._load(call, inner, routes) is None:
                    self.mount(call, inner, "", routes)
            case "resource" | "apiResource":
                options = call.get(2)
                given = options if isinstance(options, dict) else {}
                self._resources.append((call, router := router.child(is_resource="", **given)))
            case "resources" | "apiResources" if isinstance(named := call.get(0), dict):
                for pair in named.items():
                    one = Call(call.name[:-1], None, None, list(pair), {}, call.frame, call.line)
                    self._resources.append((one, router.child()))
            case "match":
                return self._route(call, router, verbs_of(call.get(0)), call.text(1), call.get(2))
            case "fallback":
                return self._route(call, router, ["GET"], "{fallback...}", call.get(0))
            case "view" | "inertia" | "redirect" | "permanentRedirect":
                return self._route(
                    call, router, ["GET"] if call.name in ("view", "inertia") else [], call.text(0), None
                )
            case name if (verbs_of(name) or name == "any") and len(call.arguments) > 1:
                return self._route(call, router, verbs_of(name), call.text(0), call.get(1))
            case _ if not isinstance(call.receiver, Router):
                return None
        return router

    def _route(self, call: Call, router: Router, verbs: list[str], path: str, action: Value) -> Router:
        own = router.child(first=text_of(router.settings.get("name")))
        return self.add(
            call, own, verbs, path.strip("/"), self._handler(call, router, entry(action, "uses") or action)
        )

    def _handler(self, call: Call, router: Router, action: Value) -> Value:
        """`[Orders::class, "show"]`, `"Orders@show"`, `Orders::class`, or only `"show"`."""
        if isinstance(action, str):
            is_method = "@" not in action and "controller" in router.settings
            action = [router.settings["controller"], action] if is_method else list(action.split("@"))
        owner, name, *_ = [*each(action), "__invoke", "__invoke"]
        if isinstance(owner, str):
            written = f"{text_of(router.settings.get('namespace'))}\\{owner}"
            symbol = self.run.lookup.defined(call.frame.file, *re.findall(r"\w+", written) or [""])
            owner = self.run.code(symbol) if symbol else None
        code = code_of(owner)
        return self.method(code, text_of(name)) or code if code and code.is_class else code

    def _load(self, call: Call, router: Router, written: Value) -> Router | None:
        """Of `__DIR__ . "/auth.php"`, or a path from the project's root."""
        file, found = call.frame.file, None
        for text in map(text_of, each(written)):
            folder = (
                file.folder if "__DIR__" in text else self.project_of(file.path, "composer.json", "artisan")
            )
            path = posixpath.normpath(join(folder, text.rpartition("\0")[2].lstrip("/")))
            if path in self.run.files:
                module = self.run.module(self.run.files[path])
                found = self.mount(call, router, "", module.router)
        return found

    def _resource(self, call: Call, router: Router) -> None:
        *parents, last = call.text(0).strip("/").split(".")
        settings = router.settings

        def key(name: str) -> str:
            word = name.rpartition("/")[2]
            return (
                f"{{{text_of(entry(settings.get('parameters'), word)) or singular(word).replace('-', '_')}}}"
            )

        above = "/".join(f"{parent}/{key(parent)}" for parent in parents)
        only, left_out = each(settings.get("only")), each(settings.get("except"))
        left_out += ["create", "edit"] if call.name == "apiResource" else []
        for action, verbs, ending in _ACTIONS:
            if action not in left_out and (not only or action in only):
                start = "" if "shallow" in settings and "{}" in ending else above
                path = paths.join(paths.join(start, last), ending.replace("{}", key(last)))
                name = f"{text_of(settings.get('name'))}{call.text(0)}.{action}"
                self.add(call, router, verbs, path, self._handler(call, router, [call.get(1), action]), name)

    def defined(self, code: Code) -> None:
        if code.is_class:
            self._classes.append(code)

    def finish(self, files: Sequence[File]) -> None:
        for call, router in self._resources:
            self._resource(call, router)
        for file in files:
            if f"/{file.path}".endswith("/routes/web.php"):
                self.run.module(file).router.is_root = True
        imports = self._symfony_settings()
        for controller in self._classes:
            path = controller.symbol.file.path
            prefixes = [prefix for folder, prefix in imports if path.startswith(folder)]
            for prefix in dict.fromkeys(prefixes) or [""]:
                self._symfony(controller, Router(prefix, is_root=True))

    # Symfony

    def _symfony(self, controller: Code, root: Router) -> None:
        shared, found = controller.marked("Route"), False
        for method in self.methods(controller):
            for mark in method.marked("Route"):
                found, verbs = True, verbs_of(mark.get(None, "methods"))
                name = "".join(one.text(1, "name") for one in [*shared[:1], mark])
                for prefix in _localised(shared[0]) if shared else [""]:
                    for path in _localised(mark):
                        self.add(mark, root, verbs, paths.join(prefix, path), method, name)
        if not found and (invoked := self.method(controller, "__invoke")):
            for mark in shared:
                verbs = verbs_of(mark.get(None, "methods"))
                self.add(mark, root, verbs, _localised(mark)[0], invoked, mark.text(1, "name"))

    def _symfony_settings(self) -> list[tuple[str, str]]:
        """Adds the routes that YAML declares. Gives each folder that it imports, with its prefix."""
        files, imports = self.run.files, []
        for path in sorted(
            one for one in files.languages if re.search(r"config/routes(?:/.*)?\.ya?ml$", one)
        ):
            [text] = self.texts([path])
            for found in _YAML_ENTRY.finditer(text):
                keys = dict(re.findall(r"""(?m)^\s+(\w+): +['"]?(.*?)['"]?\s*(?: #.*)?$""", found[2]))
                if re.search(r"(?m)^\s+resource:", found[2]):
                    place = keys.get("path") or keys.get("resource", "")
                    place = "../src/" if place == "routing.controllers" else place
                    folder = posixpath.normpath(join(files[path].folder, place.partition("*")[0]))
                    imports.append((folder, keys.get("prefix", "")))
                elif "path" in keys:
                    call = self.at(files[path].symbol_at(0), text.count("\n", 0, found.start()) + 1)
                    written = keys.get("controller") or keys.get("_controller", "")
                    verbs = verbs_of(re.sub(r"[\[\]'\"]", "", keys.get("methods", "")))
                    handler = self._named_controller(written)
                    self.add(call, Router(is_root=True), verbs, keys["path"], handler, found[1])
        return imports

    def _named_controller(self, written: str) -> Value:
        owner, _, name = written.partition("::")
        anywhere = next(
            (path for path, language in self.run.files.languages.items() if language == "php"), ""
        )
        symbol = (
            self.run.lookup.defined(self.run.files[anywhere], owner.rpartition("\\")[2]) if owner else None
        )
        return symbol and (self.method(self.run.code(symbol), name or "__invoke") or self.run.code(symbol))


def _configured(router: Router, options: Value) -> Router:
    inner = router.child(text_of(entry(options, "prefix")).strip("/"))
    inner.settings["name"] = text_of(router.settings.get("name")) + text_of(
        entry(options, "name") or entry(options, "as")
    )
    if controller := entry(options, "controller"):
        inner.settings["controller"] = controller
    if namespace := text_of(entry(options, "namespace")).partition("\0")[0]:
        inner.settings["namespace"] = f"{text_of(router.settings.get('namespace'))}\\{namespace}"
    return inner


def _localised(mark: Call) -> list[str]:
    given = mark.get(0, "path")
    return [text_of(one) for one in given.values()] if isinstance(given, dict) else mark.texts(0, "path")
