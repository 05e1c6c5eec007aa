"""The modifiers and the made-up names that the extractors write and the rules read."""

from typing import Final

from codewell.graph import ir

# Bits of `Binding.modifiers`.
PRIVATE: Final = 1
STATIC: Final = 2  # on a class: it does not see the instance of the class around it
OBJECT: Final = 4  # a class whose name also means its one instance
EXPECT: Final = 8
ACTUAL: Final = 16
HIDDEN: Final = 32  # kept only for compiled callers
RENAMED: Final = 64  # Java knows it by another name

# In a class's scope.
CONSTRUCTOR: Final = "<init>"
ITSELF: Final = "<class>"  # has the class's modifiers, and the value of `this`
COMPANION: Final = "<companion>"
FUNCTIONAL: Final = "()"  # the method that a lambda implements
INVOKE: Final = "invoke"
ELEMENT: Final = "<element>"

FOR_JAVA: Final = "@"  # starts a name that `@JvmName` gives
FILE_CLASS: Final = "<file>"  # starts the name of the class that holds a file's functions, if it is given
THIS: Final = "this"
ARITHMETIC: Final = "arithmetic"  # a `Builtin` of its operands

CALLABLE: Final = ir.METHOD | ir.VALUE | ir.TYPE  # what Kotlin may call
ASSIGNED: Final = 1 << 10  # in a site's space
