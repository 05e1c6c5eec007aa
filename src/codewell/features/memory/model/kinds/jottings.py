"""Shared pages, in topics, with replies."""

# ruff: noqa: RUF012 (msgspec copies a default for each instance)

from typing import Literal

from codewell.features.memory.model.records import Body, require

Shelving = Literal["active", "archived"]


class Topic(Body, frozen=True):
    kind, facets, anchorable = "jotting_topic", {"status": "status"}, False
    required = ("name",)

    name: str
    description: str = ""
    status: Shelving = "active"


class Page(Body, frozen=True):
    kind, searched, anchorable = "jotting", ("title", "content"), False
    facets = {"subject": "topic_id", "status": "status"}

    title: str
    content: str
    topic_id: str
    status: Shelving = "active"


class PageReply(Body, frozen=True):
    kind, searched, fixed, anchorable = "jotting_reply", ("content",), True, False

    content: str

    def check(self) -> None:
        require(self, "content", why="a reply")


class Image(Body, frozen=True):
    """Its bytes are kept under its id, outside the database."""

    kind, fixed, anchorable, internal = "image", True, False, True

    media_type: str
    size: int
