"""What C#'s extractor writes into the facts for its rules to read."""

from typing import Final

# Names of members that have none of their own.
CONSTRUCTOR: Final = "<init>"
INDEXER: Final = "this[]"
CONVERSION: Final = "<implicit>"
UNNAMED_TYPE: Final = "new"  # the site of `new(…)`, a member of the type that its context expects

# Names of `Builtin` types. A tuple's is the names of its items, as in `(x,y)`.
ARRAY: Final = "[]"
GRID: Final = "[,]"  # an array of several dimensions
COLLECTION: Final = "[..]"  # a collection expression, with its items
NULLABLE: Final = "Nullable"
STRUCT: Final = "struct"  # as a constraint
REFERENCE: Final = "class"

# In the `space` of a site.
ATTRIBUTE: Final = 1 << 7
ARITY_SHIFT: Final = 8  # the bits from here up count its type arguments

# In the `modifiers` of a binding.
STATIC: Final = 1
PRIVATE: Final = 2
PROTECTED: Final = 4
OVERRIDE: Final = 8
PARTIAL: Final = 16
EXTENSION: Final = 32
EXPLICIT: Final = 64  # it implements an interface's member, and can be reached only through that
BODILESS: Final = 128
FILE_LOCAL: Final = 256
COVARIANT: Final = 512
CONTRAVARIANT: Final = 1024
ASYNC: Final = 2048
