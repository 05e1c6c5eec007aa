"""A Terraform module is a folder, and a reference spells out the full name of a block in it."""

from codewell.graph import ir
from codewell.graph.files import File
from codewell.graph.resolve.rules import Rules
from codewell.graph.resolve.values import OPAQUE, Bound, Slot, Value, either


class HclRules(Rules):
    """It needs no extractor: its sites are those of its query, each with its receiver as written."""

    locates = (ir.Member,)

    def locate(self, file: File, index: int, bound: Bound) -> Value:
        site = file.expressions[index]
        receiver = file.expressions[site.of] if isinstance(site, ir.Member) else None
        if not isinstance(site, ir.Member) or not isinstance(receiver, ir.Builtin):
            return None
        owner = f"data{receiver.name}" if receiver.name.startswith(".") else receiver.name
        paths = (
            path for path in self.files.folders[file.folder] if self.files.languages[path] == "terraform"
        )
        blocks = (
            block
            for other in self.files.load(paths)
            for block in other.qualified.get(f"{owner}.{site.name}", ())
        )
        return (
            either(Slot(block.file, ir.Binding(ir.OPAQUE, definition=block.number)) for block in blocks)
            or OPAQUE
        )
