"""Java's signatures, and the ways in which it supplies members."""

from collections.abc import Iterator

from msgspec.structs import replace
from tree_sitter import Node

from codewell.graph.resolve.rules import by_word
from codewell.graph.review.syntax import Parameter, Signature, members, words
from codewell.languages.nodes import named_children
from codewell.languages.signatures import SignatureReader, child_of

_THROWABLES = (
    "Throwable Exception RuntimeException Error IOException IllegalArgumentException IllegalStateException"
)


class JavaReview(SignatureReader):
    marks_overrides = True
    built_in = words(
        f"{_THROWABLES} AssertionError AutoCloseable Boolean Byte CharSequence Character Class Deprecated"
        " Double Enum Float Integer Iterable Long Math Module Number Object Override Package Process Record"
        " Runnable Runtime Short String StringBuilder System Thread Void"
    )
    standard_members = members(
        ": clone equals finalize getClass hashCode notify notifyAll toString wait",
        "enum: compareTo name ordinal valueOf values",
        f"{_THROWABLES}: addSuppressed fillInStackTrace getCause getLocalizedMessage getMessage getStackTrace"
        " getSuppressed initCause printStackTrace setStackTrace",
        "AutoCloseable Closeable: close",
        "Callable: call",
        "Cloneable Listed Serializable:",
        "Comparable: compareTo",
        "Flushable: flush",
        "Iterable: forEach iterator spliterator",
        "Runnable: run",
    )
    # Lombok's
    open_types = (
        r"@(?:lombok\.[\w.]*)?(?:Data|Value\b(?!\(\")|Getter|Setter|With|\w*Builder|\w+Constructor|Delegate"
    )
    open_types += r"|Slf4j|Log\w*|CommonsLog|UtilityClass|FieldNameConstants|StandardException)\b"

    functions = words("method_declaration constructor_declaration record_declaration")
    result_field = "type"
    calls = words("method_invocation object_creation_expression explicit_constructor_invocation")
    argument_lists = words("argument_list")
    literals = by_word(
        string="string_literal",
        number="decimal_integer_literal hex_integer_literal decimal_floating_point_literal",
        boolean="true false",
    )
    primitives = by_word(
        string="String",
        number="byte short int long float double Integer Long Double",
        boolean="boolean Boolean",
    )

    def signature(self, name: Node) -> Signature | None:
        node = name.parent
        if node and node.type == "compact_constructor_declaration" and node.parent and node.parent.parent:
            return self.function(node.parent.parent, name)  # it takes its record's components
        return super().signature(name)

    def function(self, node: Node, name: Node) -> Signature:
        thrown = self.text(child_of(node, ["throws"])).removeprefix("throws ")
        return replace(super().function(node, name), manner=thrown and f"declared to throw {thrown}")

    def parameters(self, listed: Node) -> Iterator[Parameter]:
        for node in named_children(listed):
            if node.type == "spread_parameter":
                written, name = named_children(node)[-2:]
                yield Parameter(self.text(name), self.text(written), is_rest=True)
            elif node.type == "formal_parameter":
                written_type = self.field(node, "type") + self.field(node, "dimensions")
                yield self.parameter(self.field(node, "name"), written_type)
