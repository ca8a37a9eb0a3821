"""Adding a read to a product, and looking back over its revisions."""

from dataclasses import dataclass

from sqlalchemy import exists, select

from app.accounts.caller import Caller
from app.catalog import reports, trust
from app.catalog.listing import entries
from app.catalog.models import Kind, Product, Revision, Source
from app.catalog.names import tidy
from app.core.database import db, insert


@dataclass(frozen=True, slots=True)
class Saved:
    revision: Revision
    kind: Kind


def has_servable(barcode: str) -> bool:
    query = select(exists().where(Revision.barcode == barcode, Revision.servable))
    return bool(db.session.scalar(query))


def add_read(
    barcode: str,
    text: str,
    *,
    confidence: float,
    confident: bool,
    caller: Caller,
    name: str = "",
    brand: str = "",
) -> Saved:
    """Store a read of a label. The caller holds `lock("barcode", barcode)`, and commits."""
    _name_product(barcode, name, brand)
    earlier = entries(barcode)
    # Only the very same text is dropped: "malt" for "salt" is a small difference, and counts.
    # So does a retired list that is read again, since that pack is in someone's hand.
    for entry in (entry for entry in earlier if entry.is_by(caller.key) and not entry.retired):
        if entry.text == text and entry.confident >= confident:
            return Saved(db.session.get_one(Revision, entry.id), Kind.REPEAT)
    kind = trust.kind_of(text, confident, caller.key, earlier)
    revision = Revision(
        barcode=barcode,
        text=text,
        source=Source.CONTRIBUTION,
        kind=kind,
        confidence=confidence,
        confident=confident,
        user_id=caller.user_id,
        device_id=caller.device_id,
    )
    db.session.add(revision)
    db.session.flush()
    if any(entry.retired for entry in earlier):
        reports.flag_copies_of_retired(barcode, revision.id)
    return Saved(revision, kind)


def history(barcode: str) -> list[Revision]:
    """Every revision of a product, newest first."""
    query = select(Revision).where(Revision.barcode == barcode).order_by(Revision.id.desc())
    return list(db.session.scalars(query))


def _name_product(barcode: str, name: str, brand: str) -> None:
    db.session.execute(insert(Product).values(barcode=barcode).on_conflict_do_nothing())
    product = db.session.get_one(Product, barcode, with_for_update=True, populate_existing=True)
    product.offer_name(tidy(name), tidy(brand), by_import=False)
