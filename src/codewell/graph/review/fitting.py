"""Whether a call fits a signature, and what a new signature asks of the old one's callers."""

import re

from msgspec.structs import replace

from codewell.graph.review.syntax import Call, Parameter, Signature
from codewell.model.wording import counted


def misfit(call: Call, signature: Signature) -> str | None:
    """Why the call cannot match, whatever it spreads."""
    if call.keywords and signature.gathers_keywords:
        call = replace(call, arguments=(*call.arguments, ""), keywords=())
    if call.fills_last:
        if not signature.parameters:
            return "passes a block where none is taken"
        signature = replace(signature, parameters=signature.parameters[:-1])
    places, rest = _places(signature), _rest(signature, by_position=True)
    if len(call.arguments) > len(places) and not rest:
        return f"passes {counted(len(call.arguments), 'argument')} where {_at_most(places)}"
    filled = _filled(places, len(call.arguments), has_keywords=bool(call.keywords))
    named = {one.name: one for one in signature.parameters if one.by_keyword and not one.is_rest}
    for keyword in call.keywords:
        if keyword not in named and not _rest(signature, by_position=False):
            return f"passes {keyword}, which is not taken by name"
        if named.get(keyword) in filled:
            return f"passes {keyword} twice"
    if not call.spreads:
        given = [*filled, *(named[keyword] for keyword in call.keywords if keyword in named)]
        required = [one for one in signature.parameters if not one.is_optional and not one.is_rest]
        if missing := [one for one in required if not any(one is other for other in given)]:
            return f"passes nothing for {', '.join(one.name or one.type for one in missing)}"
    for literal, parameter in zip(call.arguments, filled, strict=False):
        if literal and parameter.takes not in ("", literal):
            return f"passes a {literal} as {parameter.name or 'an argument'}, which is {parameter.type}"
    if call.results is not None and signature.results not in (None, call.results):
        return f"takes {counted(call.results, 'result')} where it gives {signature.results or 'none'}"
    return None


def _at_most(places: list[Parameter]) -> str:
    if not places:
        return "none is taken"
    limit = "at most " if any(one.is_optional for one in places) else ""
    return f"{limit}{len(places)} {'is' if len(places) == 1 else 'are'} taken"


def _places(signature: Signature) -> list[Parameter]:
    return [one for one in signature.parameters if one.by_position and not one.is_rest]


def _rest(signature: Signature, *, by_position: bool) -> Parameter | None:
    rests = (one for one in signature.parameters if one.is_rest)
    return next((one for one in rests if (one.by_position if by_position else one.by_keyword)), None)


def _filled(places: list[Parameter], count: int, *, has_keywords: bool) -> list[Parameter]:
    """The parameters that so many arguments go to. An optional one gives way to a later required one."""
    if has_keywords and any(one.by_keyword for one in places):
        return places[:count]
    spare, filled = count - sum(not one.is_optional for one in places), []
    for one in places:
        if not one.is_optional or spare > 0:
            filled.append(one)
            spare -= one.is_optional
    return filled[:count]


def unsettled(call: Call, old: Signature, new: Signature) -> str | None:
    """Why a call that was written for the old signature may be wrong, although it has the right shape."""
    before, after = _places(old), _places(new)
    for was, now in zip(before[: len(call.arguments)], after, strict=False):
        if _has_moved(was, now, old, new):
            return f"its argument for {was.name} now goes to {now.name}"
        if not _is_within(was.type, now.type):
            return f"{now.name or 'an argument'} is now {now.type}"
    types = {one.name: one.type for one in old.parameters}
    for now in new.parameters:
        is_passed = now.name in call.keywords or (now.is_rest and len(call.arguments) > len(after))
        if is_passed and not _is_within(types.get(now.name, ""), now.type):
            return f"{now.name} is now {now.type}"
    if old.manner != new.manner:
        return f"it is now {new.manner}" if new.manner else f"it is no longer {old.manner}"
    if not call.is_discarded and _gives_another(old, new):
        return f"it now gives {new.result or 'nothing'}"
    return None


def _has_moved(was: Parameter, now: Parameter, old: Signature, new: Signature) -> bool:
    """Another name at the same place is only a renaming, unless one of the two is found elsewhere."""
    if was.name == now.name or not (was.name.strip("_") and now.name.strip("_")):
        return False
    return was.name in {one.name for one in new.parameters} or now.name in {
        one.name for one in old.parameters
    }


def _is_within(narrow: str, wide: str) -> bool:
    """Whether one written type plainly accepts the other: the same, or a union with more in it."""
    if not narrow or not wide or narrow == wide:
        return True
    return _alternatives(narrow) <= _alternatives(wide)


def _alternatives(written: str) -> set[str]:
    return set(re.sub(r"[\s\"']", "", written).rstrip("?").split("|"))


def _gives_another(old: Signature, new: Signature) -> bool:
    return old.results != new.results or not _is_within(new.result, old.result)


def accepts_all_of(new: Signature, old: Signature) -> bool:
    """Whether every call that was right for the old signature still is."""
    if new == old:
        return True
    if new.is_opaque != old.is_opaque or new.has_receiver != old.has_receiver:
        return False
    if any(_rest(old, by_position=way) and not _rest(new, by_position=way) for way in (True, False)):
        return False
    return not any(misfit(call, new) or unsettled(call, old, new) for call in _extreme_calls(old))


def _extreme_calls(signature: Signature) -> list[Call]:
    """With the fewest arguments and with the most, each by position and by name as far as it can."""
    single = [one for one in signature.parameters if not one.is_rest]
    extra = ("",) if _rest(signature, by_position=True) else ()
    calls = []
    for passed, more in (([one for one in single if not one.is_optional], ()), (single, extra)):
        by_position = ("",) * sum(one.by_position for one in passed) + more
        calls.append(Call(by_position, tuple(one.name for one in passed if not one.by_position)))
        unnamed = ("",) * sum(not one.by_keyword for one in passed)
        calls.append(Call(unnamed, tuple(one.name for one in passed if one.by_keyword)))
    return calls
