"""All that the graph has to say against a change."""

from codewell.graph.review.calls import Calls
from codewell.graph.review.findings import Finding
from codewell.graph.review.namespaces import emptied_namespaces, renamed_packages
from codewell.graph.review.removals import Removals
from codewell.graph.review.sides import Sides
from codewell.graph.review.untested import untested


def breaks(sides: Sides) -> list[Finding]:
    removals = Removals(sides)
    removed = [*removals.findings(), *emptied_namespaces(sides), *renamed_packages(sides)]
    return removed + Calls(sides, removals.rebound).findings()


def review(sides: Sides) -> list[Finding]:
    """The limits that were met are left in `sides`."""
    return breaks(sides) + ([] if sides.only_others else untested(sides))
