"""What Ruby's extractor writes in the shared facts, and its rules read."""

from enum import IntEnum

from codewell.graph import ir

# The namespaces of a class body. Instance variables are named with their `@`.
CONSTANT, INSTANCE, SINGLETON = ir.TYPE, ir.METHOD, ir.MACRO
OWN_CLASS = ir.VALUE  # that of a site which stands for the class around it, as a bare `new` does

MIXINS = "<mixins>"  # the name under which a body lists its ancestors


class Mixin(IntEnum):
    """In a binding's `modifiers`."""

    SUPERCLASS = 0
    INCLUDED = 1
    PREPENDED = 2
    EXTENDED = 3
    PASSED_ON = 4  # it extends whatever includes this module
