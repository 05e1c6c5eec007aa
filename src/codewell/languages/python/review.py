"""Python's signatures, and the ways in which it supplies names."""

import builtins
import re
from collections.abc import Iterator

from msgspec.structs import replace
from tree_sitter import Node

from codewell.graph.review.syntax import Call, Parameter, Signature, words
from codewell.languages.nodes import named_children
from codewell.languages.signatures import SignatureReader, ancestors

# Decorators that leave a function to be called as it is declared.
_PLAIN = words(
    "staticmethod classmethod abstractmethod overload override final deprecated no_type_check wraps"
    " cache lru_cache contextmanager asynccontextmanager total_ordering runtime_checkable"
)
_EXCEPTIONS = frozenset(name for name in dir(builtins) if name.endswith(("Error", "Exception", "Warning")))
_FAILURES = r"\b(?:Import|ModuleNotFound|Attribute|Name|Type)Error\b"
_UNUSUAL_FIELDS = re.compile(r"\binit=|KW_ONLY|InitVar|kw_only")
_SHAPES = words("Dict FrozenSet List Set Tuple Type")
_VAGUE = words("Annotated Any Callable Collection Iterable Literal Mapping Self Sequence object")
_OPAQUE = Signature(is_opaque=True)


class PythonReview(SignatureReader):
    is_dynamic = True
    constructs_from_fields = r"\bdataclass\b|\bNamedTuple\b"
    built_in = frozenset(dir(builtins))
    standard_members = {
        "": frozenset(dir(type)),
        "NamedTuple": frozenset(dir(tuple)) | words("_asdict _fields _make _replace"),
        "Enum": words("name value _name_ _value_ __members__"),
    } | {name: frozenset(dir(getattr(builtins, name))) for name in _EXCEPTIONS}
    open_types = r"\A\s*@(?!(?:\w+\.)?(?:dataclass|final|total_ordering)\b)|metaclass=(?!(?:abc\.)?ABCMeta)"
    open_types += r"|\b(?:__getattr__|__getattribute__|__dict__|setattr)\b"
    open_modules = r"^def __getattr__\b|\bglobals\(\)|\bsys\.modules\[__name__\]|^\s*global .*\bNAME\b"

    functions = words("function_definition")
    manners = words("async")
    calls, argument_lists = words("call"), words("argument_list generator_expression")
    spreads, keyword_arguments = words("list_splat dictionary_splat"), words("keyword_argument")
    guards = {  # noqa: RUF012
        "try_statement": rf"except[^:]*{_FAILURES}",
        "with_statement": rf"\A[^:]*{_FAILURES}",
        "if_statement": r"\A[^:]*\b(?:hasattr\(.*\bNAME|version_info)\b",
    }

    def signature(self, name: Node) -> Signature | None:
        node = name.parent
        if node is None or node.child_by_field_name("name") != name:
            return None
        if node.type == "class_definition":
            return self._made_constructor(node)
        signature = super().signature(name)
        if signature is None:
            return None
        decorators, parameters = self._decorators(node), signature.parameters
        if any(one.endswith(("property", "setter", "deleter")) for one in decorators):
            return Signature(manner="a property", is_opaque=True)
        holders = (one.type for one in ancestors(node) if one.type in ("class_definition", *self.functions))
        is_bound = next(holders, None) == "class_definition" and "staticmethod" not in decorators
        if is_bound and parameters and not parameters[0].is_rest:
            parameters = parameters[1:]
        return replace(
            signature,
            parameters=parameters,
            has_receiver=is_bound and "classmethod" not in decorators and self.text(name) != "__new__",
            result=_outline_of(signature.result),
            is_opaque=signature.is_opaque or not _PLAIN.issuperset(decorators),
        )

    def _decorators(self, definition: Node) -> list[str]:
        above = named_children(definition.parent) if definition.parent else []
        is_decorated = definition.parent is not None and definition.parent.type == "decorated_definition"
        written = [self.text(one) for one in above if is_decorated and one.type == "decorator"]
        return [one.partition("(")[0].lstrip("@ ").rpartition(".")[2] for one in written]

    def parameters(self, listed: Node) -> list[Parameter]:
        found: list[Parameter] = []
        by_position = True
        for node in named_children(listed):
            name = self.text(node.child_by_field_name("name") or node).partition(":")[0].strip()
            written = _outline_of(self.field(node, "type"))
            if name == "/":
                found = [replace(one, by_keyword=False) for one in found]
            elif name.startswith("**"):
                found.append(Parameter(name, written, by_position=False, by_keyword=True, is_rest=True))
            elif name.startswith("*"):
                by_position = False
                if name != "*":
                    found.append(Parameter(name, written, is_rest=True))
            else:
                is_optional = node.child_by_field_name("value") is not None
                found.append(Parameter(name, written, is_optional, by_position, by_keyword=True))
        return found

    def _made_constructor(self, node: Node) -> Signature | None:
        """A plain data class or named tuple takes its fields."""
        decorators, bases = set(self._decorators(node)) - _PLAIN, self.field(node, "superclasses")
        body = node.child_by_field_name("body")
        methods = {self.field(one, "name") for one in named_children(body) if one.type in self.functions}
        if "__new__" in methods or re.search(r"metaclass=(?!(?:abc\.)?ABCMeta)", bases):
            return _OPAQUE
        is_tuple = bool(re.fullmatch(r"\((?:\w+\.)?NamedTuple\)", bases))
        if not is_tuple and (not decorators or (decorators == {"dataclass"} and "__init__" in methods)):
            return None
        is_plain = is_tuple or (decorators == {"dataclass"} and not bases.strip("()"))
        if not is_plain or _UNUSUAL_FIELDS.search(self.text(node.parent if decorators else node)):
            return _OPAQUE
        return Signature(tuple(self._fields(body)))

    def _fields(self, body: Node | None) -> Iterator[Parameter]:
        for statement in named_children(body):
            node = statement.named_child(0) if statement.named_child_count else statement
            written = self.field(node, "type") if node and node.type == "assignment" else ""
            if node and written and "ClassVar" not in written:
                value = self.field(node, "right")
                is_required = not value or (re.match(r"(?:\w+\.)?field\(", value) and "default" not in value)
                yield Parameter(
                    self.field(node, "left"), _outline_of(written), not is_required, by_keyword=True
                )

    def call(self, node: Node, given: list[Node]) -> Call:
        listed = node.child_by_field_name("arguments")
        return super().call(node, [listed] if listed and listed.type == "generator_expression" else given)


def _outline_of(annotation: str) -> str:
    """`Cart | list | None` for `t.Optional[Union["Cart", List[int]]]`: all its spellings give the same."""
    names, is_listing = [], [True]  # for each open bracket, whether alternatives stand in it
    for token in re.findall(r"[\w.]+\[?|\[|\]", annotation):
        name = token.rstrip("[").rpartition(".")[2]
        if token == "]":
            is_listing = is_listing[:-1] or [True]
        elif is_listing[-1] and name not in ("", "Union"):
            names.append("None" if name == "Optional" else name.lower() if name in _SHAPES else name)
        if token.endswith("["):
            is_listing.append(is_listing[-1] and name in ("Optional", "Union"))
    if not _VAGUE.isdisjoint(names):
        return ""
    return " | ".join(sorted(set(names), key=lambda name: (name == "None", name)))
