"""The optional packages, which take seconds to import."""

import asyncio
import importlib
from importlib.util import find_spec
from typing import Literal

from codewell.features.agents.llm.endpoints import NotInstalled

Extra = Literal["agents", "letta"]

_PACKAGES = {"agents": "pydantic_ai", "letta": "letta_client"}


def require(extra: Extra) -> None:
    if find_spec(_PACKAGES[extra]) is None:
        raise _missing(extra)


async def load(extra: Extra, *modules: str) -> None:
    """In a thread, so that a server keeps answering."""
    require(extra)
    try:
        for module in modules:
            await asyncio.to_thread(importlib.import_module, module)
    except ImportError as error:
        raise _missing(extra) from error


def _missing(extra: Extra) -> NotInstalled:
    return NotInstalled(
        f"this needs codewell[{extra}]; install it from the checkout, as in `pip install '.[{extra}]'`, "
        "and restart any server"
    )
