"""Flask and Flask-RESTful, FastAPI and Starlette, Django and its REST framework."""

import re
from collections.abc import Iterator, Sequence

from codewell.graph.files import File, Symbol
from codewell.graph.routes import paths
from codewell.graph.routes.frameworks import Frameworks
from codewell.graph.routes.sketch import Join
from codewell.graph.routes.values import (
    Call,
    Code,
    Router,
    Unknown,
    Value,
    code_of,
    each,
    name_of,
    text_of,
    verbs_of,
)
from codewell.languages import sketcher as shapes

_VERBS = [verb.lower() for verb in paths.VERBS]
_APPLICATIONS = ("Flask", "Quart", "FastAPI", "Starlette")
_ADDERS = ("add_url_rule", "add_api_route", "add_route", "add_websocket_route", "add_api_websocket_route")
_DECORATORS = ("route", "api_route", "websocket", "websocket_route", *_VERBS)
_PLAIN_BASES = re.compile(r"(?:API|Method|GenericAPI)?View|Resource|HTTPEndpoint|object|ABC|Generic|.*Mixin")
_REQUIRED = {"require_GET": "GET", "require_POST": "POST", "require_safe": "GET,HEAD"}
# Each action of a view set: its verb, whether it is about one object, and a word of the bases that bring it.
_ACTIONS = {
    "list": ("GET", False, "List|ModelViewSet"),
    "create": ("POST", False, "Create|^ModelViewSet"),
    "retrieve": ("GET", True, "Retrieve|ModelViewSet"),
    "update": ("PUT", True, "Update|^ModelViewSet"),
    "partial_update": ("PATCH", True, "Update|^ModelViewSet"),
    "destroy": ("DELETE", True, "Destroy|^ModelViewSet"),
}


class PythonRoutes(Frameworks):
    syntax = shapes.Syntax(
        sign=rf"\b(?:{'|'.join(_APPLICATIONS + _ADDERS)}|Blueprint|\w*Router|Route|Mount|Api|Namespace"
        r"|register_blueprint|include_router|add_resource|add_namespace|mount|re_path)\(|\burlpatterns\b"
        r"|\b(?:ROOT_URLCONF|\w+_urls|\w+_patterns) = |router\.register\(|def \w+\(app\b"
        rf"""|@[\w.]+\.(?:{"|".join(_DECORATORS)})\(\s*(?:f?["'][/"'{{]|[A-Z]|path=|rule=)"""
        r"|@(?:[\w.]+\.route\(|action\(|api_view|require_(?:GET|POST|safe|http_methods))",
        shapes={
            "identifier": shapes.name,
            "string": shapes.string,
            "true false": shapes.word,
            "concatenated_string": lambda sketcher, node: Join(sketcher.terms(node)),
            "subscript": shapes.indexed,
            "conditional_expression": shapes.choice(0, -1),
            "binary_operator boolean_operator": shapes.joined,
            "attribute": shapes.link("object", "attribute"),
            "call": shapes.link("function", arguments="arguments"),
            "keyword_argument": shapes.pair("name", "value"),
            "pair": shapes.pair("key", "value"),
            "list tuple set dictionary": shapes.items,
            "assignment augmented_assignment": shapes.assignment("left", "right"),
            "return_statement": shapes.returned,
            "for_statement": shapes.loop("left", "right", "body"),
            "function_definition lambda": shapes.function(),
            "class_definition": shapes.function(None, is_class=True),
            "import_statement import_from_statement pattern_list dictionary_splat": shapes.nothing,
        },
        marks=("decorator",),
    )
    keeps_last_slash = True
    applications = r"^(?:app|application)$|: *(?:\w+\.)?(?:Flask|FastAPI|Starlette)\b"
    conventional_paths = r"(?:^|/)(?:view|viewset|resource|endpoint|mixin)s?(?:/|\.py$)"
    named_request = (
        r"""(?:\b(?:reverse|reverse_lazy|url_for|url_path_for)\(\s*|\{% url )["'](?:[\w:.-]*[:.])?NAME["']"""
    )

    def called(self, call: Call) -> Value:
        receiver, first = call.receiver, call.get(0, "path")
        has_path = isinstance(first, str) or isinstance(call.callee, Unknown)
        match call.name:
            case "Flask" | "Quart" | "FastAPI" | "Starlette":
                return self.mount(call, Router(is_root=True), "", call.get(None, "routes"))
            case "Blueprint":
                return Router(call.text(None, "url_prefix"))
            case "APIRouter" | "Router":
                return self.mount(call, Router(call.text(None, "prefix")), "", call.get(0, "routes"))
            case "Api" if call.arguments or isinstance(call.callee, Unknown):
                api = Router(call.text(None, "prefix"))
                return self._with(call, api, call.get(0, "app"))
            case "init_app" if isinstance(receiver, Router):
                return self._with(call, receiver, call.get(0, "app"))
            case "Namespace" if isinstance(call.callee, Unknown) and "flask" in call.callee.package:
                return Router(call.text(None, "path") or call.text(0, "name"))
            case "register_blueprint" | "add_namespace":
                prefix = call.get(1 if call.name == "add_namespace" else None, "url_prefix", "path")
                return self.mount(call, receiver, text_of(prefix), call.get(0), replaces=prefix is not None)
            case "include_router":
                return self.mount(call, receiver, call.text(None, "prefix"), call.get(0, "router"))
            case "mount" if isinstance(receiver, Router) or self.is_router_name(name_of(receiver)):
                return self.mount(call, receiver, call.text(0, "path"), call.get(1, "app"))
            case "Mount" if has_path and call.get(1, "app", "routes"):
                return self.mount(call, Router(), call.text(0, "path"), call.get(1, "app", "routes"))
            case "Route" | "APIRoute" | "WebSocketRoute" if has_path and code_of(call.get(1, "endpoint")):
                return self._serve(call, Router(), call.text(0, "path"), call.get(1, "endpoint"))
            case "add_url_rule":
                return self._serve(call, receiver, call.text(0, "rule"), call.get(2, "view_func"))
            case name if name in _ADDERS and self._is_added(call):
                return self._serve(call, receiver, call.text(0, "path"), call.get(1, "endpoint", "route"))
            case "add_resource" if code_of(call.get(0)):
                return [self._serve(call, receiver, text_of(url), call.get(0)) for url in call.arguments[1:]]
        return self._django(call)

    def defined(self, code: Code) -> None:
        for mark in code.marked(*_DECORATORS):
            path = mark.get(0, "rule", "path")
            is_path = path == "" or text_of(path).startswith(("/", "\0"))
            if is_path and mark.receiver is not None and name_of(mark.receiver) not in ("mock", "responses"):
                self._serve(mark, mark.receiver, text_of(path), code)

    def _with(self, call: Call, api: Router, application: Value) -> Router:
        if application is not None:
            self.mount(call, application, "", api)
        return api

    def _is_added(self, call: Call) -> bool:
        return isinstance(call.receiver, Router) or code_of(call.get(1, "endpoint", "route")) is not None

    def _serve(self, call: Call, router: Value, path: str, view: Value) -> Router:
        code, methods = code_of(view), verbs_of(call.name) or verbs_of(call.get(None, "methods"))
        name = call.text(None, "name", "endpoint") if call.name != "Route" else call.text(None, "name")
        if code is None or not code.is_class:
            return self.add(call, router, methods or ["GET"], path, view, name or (code.name if code else ""))
        for verb, handler in self._verbs_of_class(code):
            if not methods or verb in methods:
                self.add(call, router, [verb], path, handler, name)
        return self.run.router(router)

    def _verbs_of_class(self, view: Code) -> Iterator[tuple[str, Code]]:
        """A verb that a library's base class serves is put down to the class."""
        own = {verb.upper(): method for verb in _VERBS if (method := self.method(view, verb))}
        bases = [name for name in self.base_names(view) if name.endswith("APIView")]
        for action, (verb, _, base) in _ACTIONS.items():
            if any(re.search(base, name) for name in bases):
                own.setdefault(verb, self.method(view, action) or view)
        yield from own.items()
        is_generic = not bases and not all(map(_PLAIN_BASES.fullmatch, self.base_names(view)))
        if is_generic or not own:
            yield paths.ANY, view

    # Django

    def _django(self, call: Call) -> Value:
        receiver = call.receiver
        match call.name:
            case "path" | "re_path" | "url" if call.get(1, "view") is not None and _is_django(call):
                return self._pattern(call)
            case "include" if _is_django(call):
                first = call.get(0)
                is_named = isinstance(first, list) and len(first) > 1 and isinstance(first[1], str)
                return self._included(call, first[0] if isinstance(first, list) and is_named else first)
            case "i18n_patterns":
                return self.mount(call, Router(), "<language>/", call.arguments)
            case "format_suffix_patterns":
                return call.get(0)
            case "DefaultRouter" | "SimpleRouter":
                return Router(settings={"slash": "" if call.text(None, "trailing_slash") == "false" else "/"})
            case "register" if isinstance(receiver, Router) and (view := code_of(call.get(1, "viewset"))):
                return self._view_set(call, receiver, view)
            case "as_view" if isinstance(actions := call.get(0, "actions"), dict) and code_of(receiver):
                return {"view": receiver, **actions}
        return None

    def _pattern(self, call: Call) -> Router:
        written, view, name = call.text(0, "route"), call.get(1, "view"), call.text(None, "name")
        path = written if call.name == "path" else re.sub(r"^\^|(?:\$|\\Z)$", "", written)
        router, code = Router(), code_of(view)
        if isinstance(view, Router | list) or (isinstance(view, Unknown) and view.name.endswith("urls")):
            return self.mount(call, router, path, view)
        if isinstance(view, dict) and (owner := code_of(view.get("view"))):
            for verb in filter(view.__contains__, _VERBS):
                self.add(
                    call, router, [verb.upper()], path, self.method(owner, text_of(view[verb])) or owner, name
                )
        elif code and code.is_class:
            self._serve(call, router, path, code)
        else:
            self.add(call, router, _allowed(code) if code else [], path, view, name)
        return router

    def _included(self, call: Call, urls: Value) -> Value:
        module = self.run.lookup.module(call.frame.file, urls) if isinstance(urls, str) else None
        if isinstance(urls, Code):
            module = urls.symbol.file
        if module is not None:
            return self.run.module(module).router
        return self.mount(call, Router(), "", Unknown(urls, package=urls) if isinstance(urls, str) else urls)

    def _view_set(self, call: Call, router: Router, view: Code) -> Router:
        prefix, slash = call.text(0, "prefix"), text_of(router.settings.get("slash"))
        key = self._setting(view, "lookup_url_kwarg") or self._setting(view, "lookup_field") or "pk"
        base, bases = call.text(2, "basename"), self.base_names(view)

        def add(verbs: list[str], is_detail: bool, ending: str, handler: Code, name: str) -> None:
            path = paths.join(paths.join(prefix, f"<{key}>" if is_detail else ""), ending)
            self.add(call, router, verbs, path and path + slash, handler, base and f"{base}-{name}")

        for action, (verb, is_detail, brought_by) in _ACTIONS.items():
            if (own := self.method(view, action)) or any(re.search(brought_by, name) for name in bases):
                add([verb], is_detail, "", own or view, "detail" if is_detail else "list")
        for method in self.methods(view):
            for mark in method.marked("action"):
                verbs, is_detail = verbs_of(mark.get(0, "methods")), mark.text(1, "detail") == "true"
                ending, name = mark.text(None, "url_path") or method.name, mark.text(None, "url_name")
                add(verbs or ["GET"], is_detail, ending, method, name or method.name.replace("_", "-"))
        return router

    def _setting(self, view: Code, name: str) -> str:
        owners = (owner.symbol for owner in self.lineage(view))
        fields = [
            field
            for one in owners
            for field in one.file.qualified.get(f"{one.definition.qualified}.{name}", ())
        ]
        value = self.run.value(fields[0]) if fields else None
        return value if isinstance(value, str) else ""

    def finish(self, files: Sequence[File]) -> None:
        """Where no setting names the root, any module of patterns that is not included may be it."""
        modules = [self.run.module(file) for file in files]
        named = [
            (one.file, name) for one in modules if isinstance(name := one.names.get("ROOT_URLCONF"), str)
        ]
        roots = {self.run.lookup.module(file, name) for file, name in named} - {None}
        for module in modules:
            module.router.is_root = module.file in roots or (None if not roots else False)
            patterns = [one for one in each(module.names.get("urlpatterns")) if isinstance(one, Router)]
            self.mount(self.at(Symbol(module.file, -1)), module.router, "", list(patterns))


def _is_django(call: Call) -> bool:
    return isinstance(call.callee, Unknown) and "django" in call.callee.package


def _allowed(view: Code) -> list[str]:
    for mark in view.marked("api_view", "require_http_methods", *_REQUIRED):
        return verbs_of(_REQUIRED.get(mark.name) or mark.get(0, "http_method_names")) or ["GET"]
    return []
