"""Groups of places, drawn as a tree."""

from collections.abc import Mapping, Sequence

from codewell.cli import terminal
from codewell.tools.graph_text import Row


def print_tree(title: str, branches: Mapping[str, Sequence[Row]]) -> None:
    from rich.text import Text
    from rich.tree import Tree

    tree = Tree(Text(terminal.inert(title), style="bold"), guide_style="dim")
    for heading, leaves in branches.items():
        branch = tree.add(
            Text(terminal.inert(heading), style="yellow" if heading.startswith("possibly") else "green")
        )
        for path, line, name, remark, snapshot in leaves:
            snapshots, repo = ([snapshot], snapshot.repo) if snapshot else ([], "")
            place = terminal.location(snapshots, repo, path, line)
            leaf = Text.assemble(
                place, " " * bool(name), terminal.inert(name), "  ", (terminal.inert(remark), "dim")
            )
            branch.add(leaf)
    terminal.console().print(tree)
