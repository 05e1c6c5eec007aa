"""Spring and JAX-RS, which Kotlin uses too."""

import re
from collections.abc import Sequence

from codewell.graph.files import File
from codewell.graph.routes import paths
from codewell.graph.routes.frameworks import Frameworks
from codewell.graph.routes.values import Call, Code, Router, verbs_of
from codewell.languages import sketcher as shapes

SIGN = rf"@(?:[\w.]+\.)?(?:\w+Mapping|(?:Rest)?Controller|(?:Application)?Path|{'|'.join(paths.VERBS)})\b"

_MAPPINGS = ("RequestMapping", *(f"{verb.title()}Mapping" for verb in paths.VERBS))
_CONTROLLERS = ("Controller", "RestController", "RequestMapping")
_CLIENTS = ("FeignClient", "RegisterRestClient")
_BUILDS = ("pom.xml", "build.gradle", "build.gradle.kts")
_SETTINGS = ("application.properties", "application.yml", "application.yaml")
_ROOT_SETTING = re.compile(
    r"""(?m)^\s*(?:[\w.]+\.)?(?:context-?[pP]ath|(?:http\.root-|rest\.|resteasy\.|mvc\.servlet\.)path|root-path"""
    r"""|webflux\.base-path)\s*[=:]\s*["']?([^\s"']+)"""
)
_PROPERTY = re.compile(r"\$\{([^}:]*)(?::([^}]*))?\}")


class JavaRoutes(Frameworks):
    syntax = shapes.Syntax(
        sign=SIGN,
        shapes={
            "identifier": shapes.name,
            "string_literal": shapes.string,
            "binary_expression": shapes.joined,
            "field_access": shapes.link("object", "field"),
            "annotation marker_annotation": shapes.link(None, "name", "arguments"),
            "element_value_pair": shapes.pair("key", "value"),
            "element_value_array_initializer": shapes.items,
            "variable_declarator": shapes.assignment("name", "value"),
            "method_declaration": shapes.function(body=":no_body"),
            "class_declaration interface_declaration record_declaration": shapes.function(
                None, is_class=True
            ),
            "import_declaration package_declaration constructor_declaration": shapes.nothing,
            "method_invocation object_creation_expression": shapes.nothing,
        },
        marks=("annotation", "marker_annotation"),
        mark_lists=("modifiers",),
    )
    keeps_last_slash = True
    conventional_paths = r"(?:Controller|Resource|Impl)\.\w+$"

    def __init__(self) -> None:
        self._classes: list[Code] = []

    def defined(self, code: Code) -> None:
        if code.is_class:
            self._classes.append(code)

    def finish(self, files: Sequence[File]) -> None:
        bases = {base.symbol for one in self._classes for base in self.lineage(one)[1:]}
        for code in self._classes:
            is_concrete = code.symbol not in bases or code.marked("Controller", "RestController")
            if is_concrete and not code.marked(*_CLIENTS):
                self._spring(code)
                self._jax_rs(code)

    def _spring(self, controller: Code) -> None:
        owners = self.lineage(controller)
        mappings = [mark for owner in owners for mark in owner.marked("RequestMapping")]
        if controller.symbol.definition.kind == "interface" and not controller.marked(*_CONTROLLERS):
            return  # a client's
        prefixes = mappings[0].texts(0, "value", "path") if mappings else [""]
        shared = verbs_of(mappings[0].get(None, "method")) if mappings else []
        for method, marks in self._marked_methods(controller, _MAPPINGS):
            mark = marks[0]
            verbs = verbs_of(mark.name.removesuffix("Mapping")) or verbs_of(mark.get(None, "method"))
            for path in [paths.join(one, own) for one in prefixes for own in mark.texts(0, "value", "path")]:
                self.add(mark, self._root(controller), verbs or shared, _with_defaults(path), method)

    def _jax_rs(self, resource: Code) -> None:
        prefixes = [
            mark.text(0, "value") for owner in self.lineage(resource) for mark in owner.marked("Path")
        ]
        for method, marks in self._marked_methods(resource, ("Path", *paths.VERBS)):
            verbs = [mark for mark in marks if mark.name != "Path"]
            if any(mark.arguments for mark in verbs):
                continue  # Retrofit's, in a client
            path = next((mark.text(0, "value") for mark in marks if mark.name == "Path"), "")
            router = Router(name=resource.name)
            if prefixes:
                router = self._root(resource).child(self._application_path(resource)).child(prefixes[0])
            if verbs:
                self.add(verbs[0], router, [mark.name for mark in verbs], path.rstrip("/"), method)
            else:
                self.mount(marks[0], router, path, method)  # it gives a sub-resource

    def _marked_methods(self, owner: Code, names: Sequence[str]) -> list[tuple[Code, list[Call]]]:
        """An override with no marks has those of what it overrides."""
        first: dict[str, Code] = {}
        found: list[tuple[Code, list[Call]]] = []
        for method in self.methods(owner):
            lowest = first.setdefault(method.name, method)
            is_overridden = lowest.symbol.parent != method.symbol.parent
            if (marks := method.marked(*names)) and not (is_overridden and lowest.marked(*names)):
                found.append((lowest if is_overridden else method, marks))
        return found

    def _project(self, code: Code) -> str:
        return self.project_of(code.symbol.file.path, *_BUILDS)

    def _application_path(self, resource: Code) -> str:
        applications = (one for one in self._classes if one.marked("ApplicationPath"))
        own = [one for one in applications if self._project(one) == self._project(resource)]
        return own[0].marked("ApplicationPath")[0].text(0, "value") if own else ""

    def _root(self, code: Code) -> Router:
        """Under the context path of its project's default settings."""
        folder = f"{self._project(code)}/src/main/resources/".lstrip("/")
        texts = self.texts(folder + name for name in _SETTINGS)
        found = [path for text in texts for path in _ROOT_SETTING.findall(text.partition("\n---")[0])]
        return Router(
            _with_defaults("".join(paths.join("/", one).rstrip("/") for one in found)), is_root=True
        )


def _with_defaults(path: str) -> str:
    """`${api.base:/v1}` is a setting, with its default."""
    return _PROPERTY.sub(lambda match: paths.gap(match[1]) if match[2] is None else match[2], path)
