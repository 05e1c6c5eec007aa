"""Rows under headings, drawn as a tree on a terminal."""

from collections.abc import Mapping, Sequence

from codewell.cli import terminal
from codewell.tools.graph_text import Row

_COLOURS = {"error:": "bold red", "warning:": "yellow", "possibly": "yellow", "note:": "cyan"}


def print_tree(root: str, branches: Mapping[str, Sequence[Row]]) -> None:
    from rich.text import Text
    from rich.tree import Tree

    tree = Tree(Text(terminal.inert(root), style="bold"), guide_style="dim")
    for heading, leaves in branches.items():
        colour = _COLOURS.get(heading.partition(" ")[0], "green")
        branch = tree.add(Text(terminal.inert(heading), style=colour))
        for path, line, name, remark, snapshot in leaves:
            snapshots, repo = ([snapshot], snapshot.repo) if snapshot else ([], "")
            place = terminal.location(snapshots, repo, path, line)
            label = terminal.inert(f" {name}") if name else ""
            branch.add(Text.assemble(place, label, "  ", (terminal.inert(remark), "dim")))
    terminal.console().print(tree)
