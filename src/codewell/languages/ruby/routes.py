"""Rails and Sinatra."""

import re

from tree_sitter import Node

from codewell.graph.files import join
from codewell.graph.routes import paths
from codewell.graph.routes.frameworks import Frameworks
from codewell.graph.routes.resources import plural, singular
from codewell.graph.routes.sketch import Term
from codewell.graph.routes.values import Call, Code, Router, Unknown, Value, each, name_of, text_of, verbs_of
from codewell.languages import sketcher as shapes

_VERBS = [verb.lower() for verb in paths.VERBS]
_ACTIONS = (
    ("index", ["GET"], "collection", ""),
    ("create", ["POST"], "collection", ""),
    ("new", ["GET"], "collection", "new"),
    ("edit", ["GET"], "member", "edit"),
    ("show", ["GET"], "member", ""),
    ("update", ["PATCH", "PUT"], "member", ""),
    ("destroy", ["DELETE"], "member", ""),
)
_PLACES = ("collection", "member", "nested", "new")  # the routers of the resource whose block this is


def _symbol(sketcher: shapes.Sketcher, node: Node) -> Term:
    return sketcher.text(node).strip(":")


class RubyRoutes(Frameworks):
    syntax = shapes.Syntax(
        sign=r"\broutes\.(?:draw|append|prepend)\b|\bSinatra::"
        r"|(?m:^\s*(?:resources?|namespace|scope) :\w+(?:,| do|$))"
        rf"""|(?m:^\s*(?:{"|".join(_VERBS)}|match|map)[ (]+(?:["']|%r).*(?:\bdo\b|\{{|\bto:|=>))""",
        shapes={
            "identifier constant": shapes.name,
            "string bare_string bare_symbol delimited_symbol": shapes.string,
            "simple_symbol hash_key_symbol": _symbol,
            "true false": shapes.word,
            "element_reference": shapes.indexed,
            "conditional": shapes.choice(1, -1),
            "nil": lambda sketcher, node: "",
            "regex": lambda sketcher, node: f"({sketcher.text(shapes.part(node, 0))})",
            "binary": shapes.joined,
            "scope_resolution": shapes.link("scope", "name"),
            "call": shapes.link("receiver", "method", "arguments", "block"),
            "pair": shapes.pair("key", "value"),
            "array symbol_array string_array hash": shapes.items,
            "assignment": shapes.assignment("left", "right"),
            "do_block block": shapes.function(is_block=True),
            "method singleton_method lambda": shapes.function(),
            "class module": shapes.function(None, is_class=True),
        },
    )
    conventional_paths = r"_controller\.rb$"
    named_request = r"\bNAME_(?:path|url)\b"

    def __init__(self) -> None:
        self._concerns: dict[str, Value] = {}

    def called(self, call: Call) -> Value:
        here, last = call.frame.router, call.get(-1)
        block = last if isinstance(last, Code) and last.lines else None
        if call.name in ("draw", "append", "prepend") and name_of(call.receiver) == "routes":
            engine = _engine(call)
            return self._inside(
                block, self.run.router(engine).child() if engine else Router(is_root=True), rails=""
            )
        if call.receiver is not None:
            return None
        if "rails" in here.settings:
            return self._rails(call, here, block)
        if "config/routes/" in call.frame.file.path:
            return here  # it runs when it is drawn
        return self._sinatra(call, block)

    def _inside(self, block: Value, router: Router, **settings: Value) -> Router:
        router.settings |= settings
        self.run.invoke(block, router=router)
        return router

    def _sinatra(self, call: Call, block: Code | None) -> Value:
        here, holder = call.frame.router, call.frame.holder
        if holder and holder.is_class:
            here = self.run.router(holder)
            here.is_root = None
        elif here is self.run.module(call.frame.file).router:
            here = Router(is_root=True)
        elif "sinatra" not in here.settings:
            return None
        path = call.text(0)
        if call.name in _VERBS and block and path.startswith(("/", "(", "*")):
            return self.add(call, here, verbs_of(call.name), path, block)
        if call.name in ("namespace", "map") and path.startswith("/"):
            return self._inside(block, here.child(path), sinatra="")
        if call.name == "run" and isinstance(call.get(0), Code):
            return self.mount(call, here, "", call.get(0))
        return None

    def _rails(self, call: Call, here: Router, block: Code | None) -> Value:
        words = [
            text_of(one) for one in each(call.arguments) if one is not block and not isinstance(one, dict)
        ]
        for options in each(call.arguments):
            call.keywords |= options if isinstance(options, dict) else {}
        first = words[0] if words else ""
        match call.name:
            case "namespace":
                path = call.text(None, "path") if "path" in call.keywords else first
                inner = self._scope(call, here, path, call.text(None, "module") or first, first)
                return self._inside(block, inner)
            case "scope" | "controller" | "shallow" | "defaults" | "constraints" | "with_options":
                path = call.text(None, "path") or ("/".join(words) if call.name == "scope" else "")
                inner = self._scope(call, here, path, call.text(None, "module"), "")
                extra = {"controller": {"controller": first}, "shallow": {"shallow": "true"}}
                return self._inside(block, inner, **extra.get(call.name, {}))
            case "resources" | "resource":
                return [self._resource(call, here, word, block) for word in words]
            case "member" | "collection" | "new" | "nested" if call.name in here.settings:
                return self._inside(block, self._on(here, call.name))
            case "concern":
                self._concerns[first] = block
            case "concerns":
                return [self.run.invoke(self._concerns.get(word), router=here) for word in words]
            case "draw":
                path = join(call.frame.file.path.rpartition("config/")[0] + "config/routes", f"{first}.rb")
                if path not in self.run.files:
                    self.warn(call, f"the routes that it draws, {paths.shown(first)[1:]}, were not found")
                else:
                    self.run.include(self.run.files[path], here.child())
            case "root":
                return self._match(call, here, ["GET"], "/", call.get(None, "to") or first, "root")
            case "mount":
                self._mount(call, here)
            case name if name in (*_VERBS, "match"):
                verbs = verbs_of(name) or verbs_of(call.get(None, "via"))
                arrows = [(key, to) for key, to in call.keywords.items() if not words][:1]
                for path, to in arrows or [(word, call.get(None, "to")) for word in words]:
                    self._match(call, here, verbs, path, to, call.text(None, "as"))
            case name if block is None and re.fullmatch(r"\w+_for|use_\w+|\w+_routes", name):
                self.warn(call, f"the routes that {name} adds are not known")
            case _:
                return None
        return here

    def _scope(self, call: Call, here: Router, path: str, module: str, name: str) -> Router:
        known = {
            key: call.keywords[key]
            for key in ("controller", "shallow", "only", "except")
            if key in call.keywords
        }
        inner = here.child(path, **known)
        inner.settings["module"] = paths.join(text_of(here.settings.get("module")), module)
        inner.settings["as"] = _name(text_of(here.settings.get("as")), call.text(None, "as") or name)
        # A shallow resource keeps the namespaces around it, but not its parents.
        if isinstance(outer := here.settings.get("unnested"), Router):
            inner.settings["unnested"] = outer.child(path)
        return inner

    def _resource(self, call: Call, here: Router, word: str, block: Code | None) -> Router:
        is_single, options = call.name == "resource", here.settings | call.keywords
        path = call.text(None, "path") if "path" in call.keywords else word
        key, title = call.text(None, "param") or "id", call.text(None, "as") or word
        one, above = title if is_single else singular(title), text_of(here.settings.get("as"))
        is_shallow = options.get("shallow") == "true" and not is_single
        unnested = self.run.router(here.settings.get("unnested") or here)
        base = unnested if is_shallow else here
        settings: dict[str, Value] = {
            "rails": "",
            "controller": call.text(None, "controller") or (plural(word) if is_single else word),
            "module": paths.join(text_of(here.settings.get("module")), call.text(None, "module")),
            "shallow": options.get("shallow"),
            "unnested": unnested,
        }
        places = {
            "collection": Router(path, here, settings=settings | {"of": _name(above, title)}),
            "new": Router(
                paths.join(path, "new"), here, settings=settings | {"of": _name("new", above, one)}
            ),
            "member": Router(
                path if is_single else paths.join(path, f":{key}"),
                base,
                settings=settings | {"of": _name("" if is_shallow else above, one)},
            ),
        }
        inside = path if is_single else paths.join(path, f":{one}_{key}")
        nested = Router(inside, base, settings={**settings, "as": _name(above, one), **places})
        nested.settings["nested"] = nested
        only, left_out = options.get("only"), each(options.get("except"))
        for action, verbs, place, ending in _ACTIONS:
            is_wanted = (only is None or action in each(only)) and action not in left_out
            if is_wanted and not (is_single and action == "index"):
                router = places["new" if action == "new" else place]
                name = _name("edit" if action == "edit" else "", text_of(router.settings["of"]))
                handler = self._action(call, router, "", action)
                self.add(call, router, verbs, "" if action == "new" else ending, handler, name)
        self._inside(block, nested)
        for concern in each(call.get(None, "concerns")):
            self.run.invoke(self._concerns.get(text_of(concern)), router=nested)
        return nested

    def _on(self, here: Router, place: str) -> Router:
        found = self.run.router(here.settings[place])
        return found.child(**{key: here.settings[key] for key in ("module", "controller")})

    def _match(self, call: Call, here: Router, verbs: list[str], path: str, to: Value, name: str) -> Router:
        if (place := call.text(None, "on")) in _PLACES and place in here.settings:
            here = self._on(here, place)
        controller, _, action = (to if isinstance(to, str) else "").rpartition("#")
        controller = controller or call.text(None, "controller")
        action = action or call.text(None, "action")
        plain = re.sub(r"\(.*", "", path).strip("/").replace("-", "_")
        is_plain = bool(re.fullmatch(r"[\w/]+", plain))
        if not action and to is None and is_plain:
            implied, _, action = plain.rpartition("/")
            controller = controller or implied
        name = name or (plain.replace("/", "_") if is_plain else "")
        of, above = text_of(here.settings.get("of")), text_of(here.settings.get("as"))
        handler = self._action(call, here, controller, action) if action else to
        full = _name(name, of) if of else _name(above, name)
        return self.add(call, here, verbs, call.text(None, "path") or path, handler, name and full)

    def _action(self, call: Call, router: Router, controller: str, action: str) -> Code | None:
        """An action with only a template has its controller for a handler."""
        controller = controller or text_of(router.settings.get("controller"))
        module = "" if controller.startswith("/") else text_of(router.settings.get("module"))
        names = [
            word.title().replace("_", "") for word in f"{module}/{controller}_controller".split("/") if word
        ]
        symbol = self.run.lookup.defined(call.frame.file, *names)
        owner = self.run.code(symbol) if symbol else None
        return owner and (self.method(owner, action) or owner)

    def _mount(self, call: Call, here: Router) -> None:
        """`mount Blog::Engine => "/blog"` loses its key's meaning, so the engine is known only by `at:`."""
        written = [
            (key, text_of(path)) for key, path in call.keywords.items() if key not in ("at", "as", "via")
        ]
        if call.arguments:
            self.mount(call, here, call.text(None, "at"), call.get(0))
        elif written:
            name, path = written[0]
            self.mount(call, here, path, Unknown("".join(paths.gaps_in(name)) or name, package=name))


def _engine(call: Call) -> Code | None:
    """The class in `Blog::Engine.routes.draw`."""
    code = call.receiver.code if isinstance(call.receiver, Unknown) else None
    return code if code and code.name == "Engine" else None


def _name(*words: str) -> str:
    return "_".join(filter(None, words))
