"""What every reader of a syntax tree needs."""

from tree_sitter import Node


def named_children(node: Node | None) -> list[Node]:
    """Without comments and directives."""
    return [child for child in node.named_children if not child.is_extra] if node else []
