"""The operator's queue of corrections: reads that differ from what we held."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select

from app.catalog import reports, trust
from app.catalog.listing import entries, entries_of_many
from app.catalog.models import Kind, Product, Revision
from app.catalog.trust import Entry
from app.catalog.wording import agree, words_missing
from app.core.database import db

IS_OPEN = (Revision.kind == Kind.CORRECTION) & Revision.servable & Revision.vouched_at.is_(None)


@dataclass(frozen=True, slots=True)
class Correction:
    product: Product
    read: Entry
    shown: Entry | None
    # All that `replace_old_lists` would retire, so all that an operator must be shown.
    old: Sequence[Entry]

    @property
    def old_lists(self) -> list[Entry]:
        """One revision for each list, however many people have read it."""
        distinct: list[Entry] = []
        for entry in sorted(self.old, key=lambda entry: entry != self.shown):
            if not any(agree(entry.text, other.text) for other in distinct):
                distinct.append(entry)
        return distinct

    @property
    def added(self) -> list[str]:
        return words_missing(self.read.text, self._old_text) if self.old else []

    @property
    def dropped(self) -> list[str]:
        return words_missing(self._old_text, self.read.text)

    @property
    def old_allergen_tags(self) -> list[str]:
        return sorted({tag for entry in self.old for tag in entry.allergen_tags})

    @property
    def old_trace_tags(self) -> list[str]:
        return sorted({tag for entry in self.old for tag in entry.trace_tags})

    @property
    def _old_text(self) -> str:
        return " ".join(entry.text for entry in self.old)


def open_corrections(limit: int = 100) -> list[Correction]:
    """Oldest first, until they are vouched for or retired."""
    waiting = db.session.execute(
        select(Product, Revision.id)
        .join(Revision)
        .where(IS_OPEN)
        .order_by(Revision.id)
        .limit(limit)
    ).all()
    held = entries_of_many({product.barcode for product, _ in waiting})
    return [_correction(product, read_id, held[product.barcode]) for product, read_id in waiting]


def replace_old_lists(revision_id: int) -> None:
    """The recipe has changed: vouch for this read, and retire the lists from before it.

    A list that came later may be newer still, or have come since the operator looked, so it stays.
    The caller commits.
    """
    reports.vouch(revision_id)
    read = db.session.get_one(Revision, revision_id)
    for entry in _replaced_by(read, entries(read.barcode)):
        reports.retire(entry.id)


def _correction(product: Product, read_id: int, held: Sequence[Entry]) -> Correction:
    read = next(entry for entry in held if entry.id == read_id)
    return Correction(product, read, trust.choose(held, None), _replaced_by(read, held))


def _replaced_by(read: Entry | Revision, held: Sequence[Entry]) -> list[Entry]:
    earlier = (entry for entry in held if entry.id < read.id and not entry.retired)
    return [entry for entry in earlier if not agree(entry.text, read.text)]
