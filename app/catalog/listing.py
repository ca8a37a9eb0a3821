"""What we hold on a product for one caller: its texts, and the reasons to doubt them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from typing import Any

from sqlalchemy import bindparam, exists, select, type_coerce
from sqlalchemy.types import NullType

from app.accounts.caller import Caller
from app.catalog import authors, trust
from app.catalog.models import Product, Report, Revision, Source
from app.catalog.trust import Entry
from app.core.database import db
from app.core.prepared import Prepared

_products, _revisions, _reports = Product.__table__, Revision.__table__, Report.__table__

# Built once and without the ORM: this runs on every scan. A row begins with an Entry's fields.
_ROWS = (
    select(
        *_revisions.c["id", "text", "source", "kind"],
        # Both drivers give a float, and PostgreSQL's converter for one cannot be prepared.
        type_coerce(_revisions.c.confidence, NullType()),
        *_revisions.c["confident", "state", "created_at", "allergen_tags", "trace_tags"],
        _revisions.c.vouched_at.is_not(None),
        exists().where(_reports.c.revision_id == _revisions.c.id, _reports.c.closed_at.is_(None)),
        authors.author(_revisions),
        authors.by_account(_revisions),
        *_products.c["barcode", "name", "brand", "named_by_import"],
    )
    .select_from(_revisions.join(_products).outerjoin(authors.users))
    .order_by(_revisions.c.barcode, _revisions.c.id)
)
_OF_ONE = Prepared(_ROWS.where(_revisions.c.barcode == bindparam("barcode")))
_OF_MANY = _ROWS.where(_revisions.c.barcode.in_(bindparam("barcodes", expanding=True)))
_ENTRY_FIELDS = len(Entry._fields)

Rows = Sequence[Sequence[Any]]


@dataclass(frozen=True, slots=True)
class Listing:
    barcode: str
    name: str
    brand: str
    revision_id: int
    text: str
    source: Source
    read_at: datetime
    # A trigger in any of these still counts.
    other_texts: tuple[str, ...]
    allergen_tags: tuple[str, ...]
    trace_tags: tuple[str, ...]
    # The doubts.
    low_confidence: bool
    reported: bool
    unconfirmed: bool
    # Some of the above is imported and needs its credit, even if `text` was contributed.
    uses_import: bool = False


def listing(barcode: str, caller: Caller) -> Listing | None:
    """None if we hold nothing, or only retired revisions."""
    return _listing(_rows(barcode), caller)


def listings(barcodes: Iterable[str], caller: Caller) -> dict[str, Listing]:
    """The same for many products in one query, leaving out those that we do not hold."""
    found = (_listing(rows, caller) for rows in _rows_of_many(barcodes).values())
    return {each.barcode: each for each in found if each}


def entries(barcode: str) -> list[Entry]:
    """A product's revisions, oldest first, retired ones included."""
    return _entries(_rows(barcode))


def entries_of_many(barcodes: Iterable[str]) -> dict[str, list[Entry]]:
    return {barcode: _entries(rows) for barcode, rows in _rows_of_many(barcodes).items()}


def _rows_of_many(barcodes: Iterable[str]) -> dict[str, Rows]:
    rows = db.session.connection().execute(_OF_MANY, {"barcodes": list(barcodes)})
    return {barcode: list(group) for barcode, group in groupby(rows, lambda row: row.barcode)}


def _rows(barcode: str) -> Rows:
    return _OF_ONE.rows(barcode=barcode)


def _entries(rows: Rows) -> list[Entry]:
    return [Entry._make(row[:_ENTRY_FIELDS]) for row in rows]


def _listing(rows: Rows, caller: Caller) -> Listing | None:
    standing = [entry for entry in _entries(rows) if not entry.retired]
    viewer = authors.viewer(caller)
    shown = trust.choose(standing, viewer)
    if shown is None:
        return None
    barcode, name, brand, named_by_import = rows[0][_ENTRY_FIELDS:]
    return Listing(
        barcode=barcode,
        name=name,
        brand=brand,
        revision_id=shown.id,
        text=shown.text,
        source=shown.source,
        read_at=shown.created_at,
        other_texts=_distinct(entry.text for entry in standing if entry.text != shown.text),
        allergen_tags=_distinct(tag for entry in standing for tag in entry.allergen_tags),
        trace_tags=_distinct(tag for entry in standing for tag in entry.trace_tags),
        low_confidence=not shown.confident,
        reported=trust.is_reported(shown, standing, viewer),
        unconfirmed=not trust.is_confirmed(shown, standing, viewer),
        uses_import=named_by_import or any(entry.imported for entry in standing),
    )


def _distinct(values: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(values))
