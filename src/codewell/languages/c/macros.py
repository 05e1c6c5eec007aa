"""Whether a name means a macro, when the build's flags are not known."""

import re

from codewell.graph import ir
from codewell.graph.resolve.values import Slot
from codewell.languages.c import marks
from codewell.languages.c.linker import Linker, Place, definition_of, has, place_of, preferring

# Projects replace these under some flag, and otherwise use the library's.
_LIBRARY_FUNCTIONS = frozenset(
    """
    abort accept access assert atoi bind calloc chdir close connect exit fclose fcntl fdopen fflush fileno
    fopen fprintf fputs fread free fseek fstat ftell ftruncate fwrite getcwd getenv getopt getopt_long
    getpid gettimeofday ioctl isatty isinf isnan listen lseek lstat malloc memchr memcmp memcpy memmove
    memset mkdir offsetof open pipe poll printf read realloc recv rename rmdir select send sleep snprintf
    socket sprintf sscanf stat strcasecmp strcat strchr strcmp strcpy strdup strerror strlen strncasecmp
    strncmp strncpy strrchr strstr strtol strtoll strtoul strtoull time unlink usleep va_copy vfprintf
    vsnprintf write
    """.split()  # noqa: SIM905
)


class Macros:
    def __init__(self, linker: Linker) -> None:
        self._linker = linker

    def applied(self, slots: list[Slot], place: Place, site: ir.Name | ir.Member) -> list[Slot]:
        """A macro that is sure to be defined hides all else of its name. A stub yields to the real thing."""
        if not any(has(slot, marks.IS_MACRO) for slot in slots):
            return slots
        is_call = site.role == ir.CALL
        others = [slot for slot in slots if not has(slot, marks.IS_MACRO)]
        if is_call and site.name.isupper():  # the grammar may take another use of the macro for a declaration
            others = [slot for slot in others if definition_of(slot).kind not in ("constant", "prototype")]
        macros = [
            slot
            for slot in slots
            if has(slot, marks.IS_MACRO) and _is_defined_by(slot, place)
            if is_call or not others or not has(slot, marks.TAKES_ARGUMENTS)
        ]
        if len(macros) + len(others) < 2:
            return macros + others
        certain = [macro for macro in macros if self._linker.is_certain(macro, place)]
        own = [macro for macro in macros if macro.file is place.file]
        if last := next((macro for macro in reversed(own) if macro in certain), None):
            return own[own.index(last) :]
        return preferring(macros if certain else macros + others, lambda slot: not has(slot, marks.IS_STUB))

    def replace_library(self, slots: list[Slot], place: Place, site: ir.Name) -> bool:
        """Whether only some builds have these, where the others use a library's name."""
        if site.name not in _LIBRARY_FUNCTIONS and (len(slots) > 1 or not _stands_in(slots[0], place, site)):
            return False
        return all(
            slot.binding in slot.file.scopes[0].names.get(site.name, ())
            and not self._linker.is_certain(slot, place)
            for slot in slots
        )


def _is_defined_by(macro: Slot, place: Place) -> bool:
    """Another macro's body is read only when that macro is used."""
    is_earlier = macro.file is not place.file or definition_of(macro).start_line < place.line
    return is_earlier or place.file.symbol_at(place.line).definition.kind == "macro"


def _stands_in(slot: Slot, place: Place, site: ir.Name) -> bool:
    """It renames a function, or is there for the systems or the versions that lack its name."""
    if site.role == ir.CALL and has(slot, marks.IS_MACRO) and not has(slot, marks.TAKES_ARGUMENTS):
        return True
    flags = place_of(slot).flags
    if slot.file is place.file and place.flags < flags:
        return True
    name = re.escape(site.name)
    hint = re.compile(rf"^!{name}$|HAVE_{name.upper()}\b|VERSION\w*<")
    return any(map(hint.search, flags - place.flags))
