"""A tool is declared once, as a function. Its name, schema, role and reference entry come from that."""

import inspect
from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Concatenate

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from codewell.errors import InvalidInput
from codewell.service.callers import Role
from codewell.service.core import Session

# Under 10,000 tokens, at the 2.5 bytes or more that a token of code or Chinese takes.
MAX_REPLY_BYTES = 24_000


@dataclass(frozen=True)
class Reply:
    text: str  # compact, for a model
    data: object  # the same facts: a dataclass, a struct or a dict
    shorter: Callable[[float], Awaitable["Reply"]] | None = None  # makes it again at that share of its size


Handler = Callable[Concatenate[Session, ...], Awaitable[Reply]]


@dataclass(frozen=True)
class Tool:
    handler: Handler
    roles: frozenset[Role]
    read_only: bool
    destructive: bool
    open_world: bool  # it reaches beyond this server

    @property
    def name(self) -> str:
        return self.handler.__name__

    @property
    def description(self) -> str:
        return inspect.getdoc(self.handler) or ""

    @cached_property
    def arguments(self) -> type[BaseModel]:
        _session, *parameters = inspect.signature(self.handler, eval_str=True).parameters.values()
        fields: dict[str, Any] = {
            parameter.name: (
                parameter.annotation,
                ... if parameter.default is parameter.empty else parameter.default,
            )
            for parameter in parameters
        }
        return create_model(self.name, __config__=ConfigDict(extra="forbid"), **fields)

    @cached_property
    def schema(self) -> dict[str, Any]:
        schema = self.arguments.model_json_schema()
        for part in (schema, *schema["properties"].values()):
            part.pop("title", None)  # it repeats the name, in every agent's context
        return schema

    def checked(self, given: Mapping[str, object]) -> dict[str, Any]:
        """Every argument. Some clients send null for one that they leave out."""
        fields = self.arguments.model_fields
        optional = {name for name, field in fields.items() if not field.is_required()}
        meant = {name: value for name, value in given.items() if value is not None or name not in optional}
        try:
            return dict(self.arguments.model_validate(meant))
        except ValidationError as error:
            problems = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
            raise InvalidInput(f"{problems}. {self.name} takes {', '.join(fields)}") from None


def tool(
    *,
    read_only: bool,
    destructive: bool = False,
    open_world: bool = False,
    roles: Collection[Role] = tuple(Role),
) -> Callable[[Handler], Tool]:
    return lambda handler: Tool(handler, frozenset(roles), read_only, destructive, open_world)
