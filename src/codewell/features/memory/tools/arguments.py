"""The arguments that many of the tools take, each described once."""

from datetime import date
from typing import Annotated

from pydantic import Field

Project = Annotated[str | None, Field(description="Default: your token's project.")]
Within = Annotated[
    str | None, Field(description="This project and the team; * for all. Default: your token's project.")
]
Agent = Annotated[str | None, Field(description="Whose memory. Default: your token's agent.")]
AnchorTo = Annotated[
    str | None,
    Field(
        description="The file or symbol that this is about, as shop/cart.py or Cart.total. "
        "It follows that code, and is flagged when the code changes."
    ),
]
InRepo = Annotated[
    str | None, Field(description="The repository that it is about. Only those who may read that see it.")
]
Expected = Annotated[
    int | None, Field(ge=0, description="The version that you read; the write fails if there is a newer one.")
]
ChangeNote = Annotated[str | None, Field(description="Why, for the history.")]
Query = Annotated[str, Field(description="Words, or a description of what you are looking for.")]
OptionalQuery = Annotated[str | None, Field(description="Words, or a description. Without it: the latest.")]
Limit = Annotated[int, Field(description="Results, 1 to 50.")]
Skip = Annotated[int, Field(ge=0, description="How many to skip, for the next page.")]
Offset = Annotated[int, Field(ge=0, description="The character to start at, for the rest of a long text.")]
Day = Annotated[date | None, Field(description="YYYY-MM-DD. Default: today.")]
Relation = Annotated[str, Field(description="How they relate, such as follows, caused or contradicts.")]
Confirmed = Annotated[
    bool, Field(description="Leave false to flag it. Then true, with an owner's token, deletes it for good.")
]
