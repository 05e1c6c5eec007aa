"""Resident agents. `conversing.send` is a turn from end to end, and `working` holds what it may read.

Routes reach these modules as attributes of the package, which imports each when it is first used.
So a server that only searches code never loads them, nor the memory that they stand on.
"""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

__all__ = ["conversing", "editing", "history", "importing", "inspecting", "roster", "spending", "ticks"]

if TYPE_CHECKING:
    from codewell.features.agents.service import (
        conversing,
        editing,
        history,
        importing,
        inspecting,
        roster,
        spending,
        ticks,
    )
else:

    def __getattr__(name: str) -> ModuleType:
        if name not in __all__:
            raise AttributeError(name)
        return importlib.import_module(f"{__name__}.{name}")
