"""What C's and C++'s facts say in their own terms."""

from typing import Final

# Namespaces, beside those of `graph.ir`.
TAG: Final = 256  # what follows `struct`, `union` or `enum`
BUILT: Final = 512  # of a site that is a call only if it names a class, as in `Cart cart;`

# Modifiers of a binding.
INTERNAL: Final = 1  # `static`, or in an unnamed namespace
DECLARED_ONLY: Final = 2  # a prototype, an `extern` variable or a class without its body
VIRTUAL: Final = 4
EXPLICIT: Final = 8
IS_MACRO: Final = 16
TAKES_ARGUMENTS: Final = 32  # of a macro
IS_STUB: Final = 64  # of a macro that drops its arguments and calls nothing

CONSTRUCTOR: Final = "<init>"
POINTER: Final = "option"  # the shape of pointers, smart or not, and of iterators

# An `Import` names a header with its quotes or brackets, or else one of these.
GLOBAL_NAMESPACE: Final = "::"
NESTED_CLASS: Final = "class "  # then the name of one that its class only declares
