"""Notecards, in the order in which to attend to them."""

from codewell.memory.kinds.knowledge import Notecard
from codewell.model.memory import Selection
from codewell.service.memory.ledger import Ledger, reads
from codewell.service.memory.names import reach
from codewell.service.memory.records import MAX_LISTED, Found


@reads
def listing(ledger: Ledger, status: str | None, project: str | None, skip: int) -> Found:
    cards = ledger.select(
        Notecard, Selection(reach(ledger.session, project), status=status or ("active", "completed"))
    )
    cards.sort(key=lambda card: (card.body.status != "active", card.body.priority))
    return Found(cards[skip : skip + MAX_LISTED], skip, len(cards) > skip + MAX_LISTED)
