"""Revisions set beside the list on show: a product's history, and the operator's corrections."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select

from app.accounts.caller import Caller
from app.catalog import authors, trust
from app.catalog.listing import entries, entries_of_many
from app.catalog.models import Kind, Product, Revision
from app.catalog.trust import Entry
from app.catalog.wording import words_missing
from app.core.database import db


@dataclass(frozen=True, slots=True)
class Compared:
    revision: Entry
    shown: Entry | None
    confirmed: bool

    @property
    def is_shown(self) -> bool:
        return self.revision == self.shown

    @property
    def added(self) -> list[str]:
        return words_missing(self.revision.text, self.shown.text) if self.shown else []

    @property
    def dropped(self) -> list[str]:
        return words_missing(self.shown.text, self.revision.text) if self.shown else []


def compared_history(barcode: str, caller: Caller) -> list[Compared]:
    """A product's revisions, newest first, beside the one that this caller is shown."""
    held = entries(barcode)
    shown = trust.choose(held, authors.viewer(caller))
    return [_compare(entry, shown, held) for entry in reversed(held)]


def open_corrections(limit: int = 100) -> list[tuple[Product, Compared]]:
    """Reads that differ from what we held, oldest first, until they are vouched for or retired."""
    waiting = db.session.execute(
        select(Product, Revision.id)
        .join(Revision)
        .where(Revision.kind == Kind.CORRECTION, Revision.servable, Revision.vouched_at.is_(None))
        .order_by(Revision.id)
        .limit(limit)
    ).all()
    by_barcode = entries_of_many({product.barcode for product, _ in waiting})
    corrections = []
    for product, revision_id in waiting:
        held = by_barcode[product.barcode]
        entry = next(entry for entry in held if entry.id == revision_id)
        corrections.append((product, _compare(entry, trust.choose(held, None), held)))
    return corrections


def _compare(entry: Entry, shown: Entry | None, held: Sequence[Entry]) -> Compared:
    return Compared(entry, shown, entry.servable and trust.is_confirmed(entry, held, None))
