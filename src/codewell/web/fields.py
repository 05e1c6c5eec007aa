"""Failures in a form's own words: the service names parameters, and a person sees labels."""

import re
from collections.abc import Mapping

from fastapi import Request

from codewell.errors import CodewellError, InvalidInput

Labels = Mapping[str, str]  # by parameter

# A parameter can be a plain word, so it is taken for one only where prose would not put it.
_PARAMETER = re.compile(
    r"`(?P<quoted>\w+)`|(?:^|(?<=; ))(?P<opening>\w+)(?=[: ])"
    r"|(?<![\w'\"/.])(?P<joined>[a-z]+(?:_[a-z]+)+)(?![\w/.])"
)


def labelled(failure: CodewellError, request: Request) -> CodewellError:
    labels: Labels = getattr(request.state, "labels", {})
    if not isinstance(failure, InvalidInput):
        return failure

    def label(found: re.Match[str]) -> str:
        name = found["quoted"] or found["opening"] or found["joined"]
        return f"\u201c{labels[name]}\u201d" if name in labels else found[0]

    return InvalidInput(_PARAMETER.sub(label, str(failure)), failure.details)
