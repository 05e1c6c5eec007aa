"""ASP.NET Core: controllers, by attribute and by convention, and minimal APIs."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from codewell.graph.files import File
from codewell.graph.routes import paths
from codewell.graph.routes.frameworks import Frameworks
from codewell.graph.routes.sketch import Items, Pair, Term
from codewell.graph.routes.values import Call, Code, Router, Value, entry, text_of, verbs_of
from codewell.languages import sketcher as shapes

_HTTP = tuple(f"Http{verb.title()}" for verb in paths.VERBS)
_DEFAULT_PATTERN = "{controller=Home}/{action=Index}/{id?}"


def _anonymous_object(sketcher: shapes.Sketcher, node: Node) -> Term:
    parts = sketcher.children(node)
    pairs = zip(parts[::2], parts[1::2], strict=False)
    return Items([Pair(sketcher.text(key), sketcher.term(value)) for key, value in pairs])


class CSharpRoutes(Frameworks):
    syntax = shapes.Syntax(
        sign=r"[\[ ](?:Http[A-Z][a-z]+|Route|RoutePrefix|ApiController)[\](,]|\bclass \w+Controller\b"
        r"|\.Map(?:Get|Post|Put|Patch|Delete|Methods|Group|Fallback|\w*ControllerRoute|Route)\(|\.UsePathBase\("
        r"|\b(?:WebApplication|IEndpointRouteBuilder|RouteGroupBuilder)\b",
        shapes={
            "identifier": shapes.name,
            "generic_name": shapes.only(0),
            "string_literal verbatim_string_literal interpolated_string_expression": shapes.string,
            "binary_expression": shapes.joined,
            "element_access_expression": shapes.indexed,
            "conditional_expression": shapes.choice(1, -1),
            "member_access_expression": shapes.link("expression", "name"),
            "invocation_expression": shapes.link("function", arguments="arguments"),
            "attribute": shapes.link(None, "name", ":attribute_argument_list"),
            "argument attribute_argument": shapes.pair("name", -1),
            "initializer_expression collection_expression": shapes.items,
            "array_creation_expression": shapes.only(-1),
            "anonymous_object_creation_expression": _anonymous_object,
            "variable_declarator": shapes.assignment("name", -1),
            "assignment_expression": shapes.assignment("left", "right"),
            "return_statement": shapes.returned,
            "method_declaration local_function_statement lambda_expression": shapes.function(),
            "class_declaration": shapes.function(None, is_class=True),
            "using_directive object_creation_expression property_declaration": shapes.nothing,
        },
        marks=("attribute",),
        mark_lists=("attribute_list",),
    )
    applications = r"\b(?:WebApplication|IApplicationBuilder)\b"

    def __init__(self) -> None:
        self._controllers: list[Code] = []
        self._conventions: list[Call] = []

    def called(self, call: Call) -> Value:
        receiver, pattern = call.receiver, call.text(0, "pattern", "prefix")
        match call.name:
            case "Build" | "Create" if not isinstance(receiver, Router):
                return Router(is_root=True)
            case "UseEndpoints":
                self.run.invoke(call.get(0), [root := Router(is_root=True)])
                return root
            case "MapGroup":
                return self.run.router(receiver).child(pattern)
            case "MapMethods":
                return self.add(
                    call, receiver, verbs_of(call.get(1, "httpMethods")), pattern, call.get(2, "handler")
                )
            case "MapControllerRoute" | "MapDefaultControllerRoute" | "MapAreaControllerRoute" | "MapRoute":
                self._conventions.append(call)
            case "UsePathBase":
                self.warn(call, "the routes are also served under the base path that is set here")
            case "Map" if isinstance(receiver, Router) and isinstance(call.get(1), Code):
                return self.add(call, receiver, [], pattern, call.get(1))
            case name if name.startswith("Map") and (verbs := verbs_of(name.removeprefix("Map"))):
                if isinstance(call.get(0), Code):  # as some templates turn the arguments round
                    return self.add(call, receiver, verbs, call.text(1), call.get(0))
                return self.add(call, receiver, verbs, pattern, call.get(1, "handler", "requestDelegate"))
            case _ if isinstance(receiver, Router) and not isinstance(call.callee, Code):
                return self.extension(call, [receiver, *call.arguments])
        return None

    def defined(self, code: Code) -> None:
        is_named = code.name.endswith("Controller") or code.marked("ApiController", "Route")
        if code.is_class and is_named and "abstract " not in code.symbol.definition.signature:
            self._controllers.append(code)

    def finish(self, files: Sequence[File]) -> None:
        for controller in self._controllers:
            owners = self.lineage(controller)
            routed = next(filter(None, (one.marked("Route", "RoutePrefix") for one in owners)), [])
            areas = [mark.text(0) for owner in owners for mark in owner.marked("Area")]
            seen: dict[str, Code] = {}
            for action in self.methods(controller):
                is_hidden = seen.setdefault(action.name, action).symbol.parent != action.symbol.parent
                if not is_hidden and _is_action(action):
                    words = {
                        "controller": controller.name.removesuffix("Controller"),
                        "area": "".join(areas[:1]),
                    }
                    self._action(action, [mark.text(0, "template") for mark in routed], words)

    def _action(self, action: Code, prefixes: list[str], words: dict[str, str]) -> None:
        renamed = [mark.text(0) for mark in action.marked("ActionName")]
        words = words | {"action": renamed[0] if renamed else action.name.removesuffix("Async")}
        marks = action.marked(*_HTTP, "AcceptVerbs")
        bare = [verb for mark in marks if _template(mark) is None for verb in _verbs(mark)]
        own = [(mark, _verbs(mark) or bare, _template(mark)) for mark in marks + action.marked("Route")]
        own = [one for one in own if one[2] is not None]
        place = self.at(action.symbol)
        if not action.marked("Route") and (bare or not own):
            own.append((marks[0] if marks else place, bare, None))
        for mark, verbs, template in own:
            if template is None and not prefixes:
                found = self._conventional(action, words)
            elif (template or "").startswith(("/", "~/")):
                found = [(template or "").lstrip("~")]
            else:
                found = [paths.join(prefix.lstrip("~"), template or "") for prefix in prefixes or [""]]
            for path in found:
                filled = re.sub(
                    r"(?i)\[(controller|action|area)\]", lambda token: words[token[1].lower()], path
                )
                self.add(mark, Router(is_root=True), verbs, filled, action)

    def _conventional(self, action: Code, words: dict[str, str]) -> list[str]:
        """By each pattern that can lead to it. A default at the end may be left out."""
        found = []
        for call in self._conventions:
            first = 2 if call.name == "MapAreaControllerRoute" else 1
            pattern = call.text(first, "pattern", "template", "url") or _DEFAULT_PATTERN
            defaults = {word: text_of(entry(call.get(first + 1, "defaults"), word)) for word in words}
            if first == 2:
                defaults["area"] = call.text(1, "areaName")
            slots = {word: re.search(rf"\{{{word}\b(?::\w+)?(?:=(\w+))?\}}", pattern) for word in words}
            if any(
                defaults[word] != words[word] if slot is None else not words[word]
                for word, slot in slots.items()
            ):
                continue
            full = pattern
            for word, slot in slots.items():
                full = full.replace(slot[0], words[word]) if slot else full
            found.append(full)
            for word in ("action", "controller"):
                if (slot := slots[word]) is None or slot[1] != words[word]:
                    break
                found.append(full.rpartition(words[word])[0])
        unknown = paths.gap("the pattern of its conventional route")
        return found or [f"{unknown}/{words['controller']}/{words['action']}"]


def _is_action(method: Code) -> bool:
    found = method.symbol.definition
    modifiers = found.signature.rpartition(f" {found.name}(")[0].replace("]", " ").split()
    is_special = method.name in (method.symbol.parent.definition.name, "Dispose") or method.name.startswith(
        "OnAction"
    )
    return (
        "public" in modifiers
        and "static" not in modifiers
        and not is_special
        and not method.marked("NonAction")
    )


def _template(mark: Call) -> str | None:
    given = mark.get(None, "Route") if mark.name == "AcceptVerbs" else mark.get(0, "template")
    return None if given is None else text_of(given)


def _verbs(mark: Call) -> list[str]:
    return verbs_of(mark.arguments if mark.name == "AcceptVerbs" else mark.name.removeprefix("Http"))
