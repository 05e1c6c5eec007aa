"""Notecards, in the order in which to attend to them."""

from codewell.features.memory.model.kinds.knowledge import Notecard
from codewell.features.memory.service.ledger import Ledger, reads
from codewell.features.memory.service.names import reach
from codewell.features.memory.service.records import MAX_LISTED, Found
from codewell.features.memory.store.rows import Selection


@reads
def listing(ledger: Ledger, status: str | None, project: str | None, skip: int) -> Found:
    cards = ledger.select(
        Notecard, Selection(reach(ledger.session, project), status=status or ("active", "completed"))
    )
    cards.sort(key=lambda card: (card.body.status != "active", card.body.priority))
    return Found(cards[skip : skip + MAX_LISTED], skip, len(cards) > skip + MAX_LISTED)
