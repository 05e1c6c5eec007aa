"""JavaScript's and TypeScript's signatures, and the ways in which they supply names."""

from collections.abc import Iterator

from msgspec.structs import replace
from tree_sitter import Node

from codewell.graph.resolve.rules import by_word
from codewell.graph.review.syntax import Parameter, Signature, members, words
from codewell.languages.nodes import named_children
from codewell.languages.signatures import SignatureReader, child_of

_OVERLOADS = words("function_signature method_signature abstract_method_signature")
_LITERALS = words("arrow_function function_expression generator_function")
_BINDINGS = words(
    "variable_declarator public_field_definition field_definition pair assignment_expression export_statement"
)


class TypeScriptReview(SignatureReader):
    narrows_types = has_hidden_globals = True
    built_in = words(
        "AbortController AbortSignal AggregateError Array ArrayBuffer AsyncIterable AsyncIterator Awaited"
        " BigInt Blob Body BodyInit Boolean Buffer Cache Comment Console Crypto CustomEvent Date Disposable"
        " Document DOMException Element Error Event EventListener EventSource EventTarget Exclude Extract"
        " File FormData Function Generator Headers HeadersInit Image Iterable Iterator JSON Location"
        " Lowercase Map Math MessageEvent NoInfer Node NonNullable Notification Number Object Omit Option"
        " Parameters Partial Pick Plugin Promise PromiseLike PropertyKey Proxy Range ReadableStream Readonly"
        " Record Reflect RegExp Request RequestInfo RequestInit Required Response ResponseInit ReturnType"
        " Selection Set Storage String Symbol Text TextDecoder TextEncoder TransformStream URL"
        " URLSearchParams Uppercase WeakMap WeakRef WebSocket Window Worker WritableStream __dirname"
        " __filename after afterAll afterEach alert assert atob before beforeAll beforeEach btoa"
        " clearInterval clearTimeout close console crypto describe document escape event expect exports"
        " fetch global globalThis history isFinite isNaN it jest location module name navigator open"
        " parseFloat parseInt performance print process queueMicrotask requestAnimationFrame require self"
        " setImmediate setInterval setTimeout structuredClone test unescape vi window"
    )
    standard_members = members(
        ": constructor hasOwnProperty toLocaleString toString valueOf",
        "Error TypeError RangeError: cause message name stack",
    )
    open_types = r"\A\s*@|\bObject\.(?:assign|definePropert\w+)\(this\b|\bthis\[|\bin (?:keyof )?\w+\]"
    open_modules = r"\bObject\.(?:assign|definePropert\w+)\((?:module\.)?exports\b|\bexports\["

    functions = _OVERLOADS | words("function_declaration generator_function_declaration method_definition")
    functions |= words("function_expression")
    manners = words("async static")
    calls, argument_lists = words("call_expression new_expression"), words("arguments")
    spreads = words("spread_element")
    literals = by_word(string="string template_string", number="number", boolean="true false")
    primitives = by_word(string="string", number="number", boolean="boolean")
    guards = {"program": r"@ts-nocheck", "unary_expression": r"\Atypeof\b"}  # noqa: RUF012
    guard_comment = r"@ts-(?:expect-error|ignore)"

    def signature(self, name: Node) -> Signature | None:
        holder = name.parent
        if holder and holder.type == "method_definition" and child_of(holder, ["get", "set"]):
            return Signature(manner="a property", is_opaque=True)
        if holder and holder.type == "member_expression" and holder.end_byte == name.end_byte:
            holder = holder.parent
        if holder is None or holder.type not in _BINDINGS:
            return None if self._is_hidden_by_overloads(name) else super().signature(name)
        value = holder.child_by_field_name("value") or holder.child_by_field_name("right")
        if value is None or value.type not in _LITERALS or value.start_byte < name.end_byte:
            return None
        signature = self.function(value, value.child_by_field_name("parameters") or value)
        if lone := value.child_by_field_name("parameter"):
            signature = replace(signature, parameters=(Parameter(self.text(lone)),))
        is_typed_otherwise = holder.child_by_field_name("type") or holder.type == "assignment_expression"
        return replace(signature, is_opaque=signature.is_opaque or bool(is_typed_otherwise))

    def _is_hidden_by_overloads(self, name: Node) -> bool:
        """Only they can be called, and not the implementation after them."""
        node = name.parent
        if node is None or node.type in _OVERLOADS:
            return False
        above = (
            node.parent if node.parent and node.parent.type == "export_statement" else node
        ).prev_named_sibling
        while above and above.is_extra:
            above = above.prev_named_sibling
        above = above and (above.child_by_field_name("declaration") or above)
        return above is not None and above.type in _OVERLOADS and self.field(above, "name") == self.text(name)

    def parameters(self, listed: Node) -> Iterator[Parameter]:
        for node in named_children(listed):
            pattern = node.child_by_field_name("pattern") or node.child_by_field_name("left") or node
            name, written = self.text(pattern), self.field(node, "type").lstrip(": ")
            has_default = node.type == "assignment_pattern" or node.child_by_field_name("value") is not None
            may_be_void = "void" in written.split(" | ") or written in self._type_variables(listed)
            if pattern.type == "rest_pattern":
                yield Parameter(name, written, is_rest=True)
            elif name != "this":
                is_optional = node.type == "optional_parameter" or has_default or may_be_void
                yield self.parameter(name if name.isidentifier() else "", written, is_optional=is_optional)

    def _type_variables(self, listed: Node) -> set[str]:
        """Those of its class or interface, which may stand for `void`."""
        body = listed.parent and listed.parent.parent
        declared = body.parent.child_by_field_name("type_parameters") if body and body.parent else None
        return {self.field(one, "name") for one in named_children(declared)}


class JavaScriptReview(TypeScriptReview):
    checks_calls = False
    is_dynamic = reads_missing_members = True
