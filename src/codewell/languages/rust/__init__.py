"""Rust."""

import re

from codewell.model.language import Conventions, Language, deferred

_ITEM_MACRO = (
    rb"\n( *)([\w:]+! \{)\n(?=(?: *(?:(?://|#\[).*)?\n){0,400}+ *(?:pub(?:\([\w: ]+\))? )?"
    rb"(?:(?:async|unsafe|const) )*(?:fn|impl|mod|use|trait|enum|type|struct \w++(?!:))\b)"
)
_TEMPLATE = rb"[$#][a-z(]"


def _unwrap_items(source: bytes) -> bytes:
    """`cfg_io! { fn read() {} }` is a token soup to the grammar, and a function to a reader."""
    if b"! {\n" not in source:
        return source
    text, position = bytearray(source), 0
    while match := re.compile(_ITEM_MACRO).search(source, position):
        position = match.end() - 1
        closer = b"\n" + match[1] + b"}"
        end = source.find(closer, position)
        if end >= 0 and not re.search(_TEMPLATE, re.sub(rb"//.*", b"", source[position:end])):
            text[match.start(2) : match.end(2)] = b" " * len(match[2])
            text[end + len(closer) - 1] = ord(" ")
    return bytes(text)


RUST = Language(
    "rust",
    extensions="rs",
    interpreters="rust-script",
    version=1,
    grammar="tree_sitter_rust",
    repair=_unwrap_items,
    extractor=deferred("codewell.languages.rust.extractor:RustExtractor"),
    rules=deferred("codewell.languages.rust.rules:RustRules"),
    review=deferred("codewell.languages.rust.review:RustReview"),
    routes=deferred("codewell.languages.rust.routes:RustRoutes"),
    has_inline_tests=True,
    conventions=Conventions(folder_stems=("mod",), test_marks=(r"#\[[\w:]*test\b",)),
)
