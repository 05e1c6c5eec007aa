"""An agent's Markdown, with its citations as links to the file view."""

import re
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from codewell.features.agents.model import Citation
from codewell.web import links

# No images: a model that was misled could put what it has read into an image's address.
_markdown = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table").disable("image")


def answer_html(text: str, citations: Sequence[Citation]) -> Markup:
    addresses = {
        c.text: links.file(c.repo, c.commit, c.file_path, c.start_line, c.end_line) for c in citations
    }
    if not addresses:
        return Markup(_markdown.render(text))
    cited = "|".join(map(re.escape, addresses))
    # Set as code first, or Markdown would take the underscores of `__init__.py` for emphasis.
    text = re.sub(
        rf"(?P<code>(?P<ticks>`+).*?(?P=ticks))|\[`?(?P<linked>{cited})`?\]\([^)\s]*\)"
        rf"|(?<![\w/.-])(?P<bare>{cited})(?![-\u2013]?\d)",
        lambda match: match["code"] or f"`{match['linked'] or match['bare']}`",
        text,
        flags=re.DOTALL,
    )
    tokens = _markdown.parse(text)
    for token in tokens:
        token.children = token.children and list(_linked(token.children, addresses))
    return Markup(_markdown.renderer.render(tokens, _markdown.options, {}))


def _linked(tokens: list[Token], addresses: dict[str, str]) -> Iterator[Token]:
    for token in tokens:
        if token.type == "code_inline" and token.content in addresses:
            yield Token("link_open", "a", 1, attrs={"href": addresses[token.content], "class": "citation"})
            yield from (token, Token("link_close", "a", -1))
        else:
            yield token
