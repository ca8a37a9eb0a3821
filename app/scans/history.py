"""The products that a Premium member has checked, each once, with no verdict."""

from collections.abc import Sequence

from sqlalchemy import delete, literal, select, update

from app.core import clock
from app.core.database import UtcDateTime, db, insert
from app.scans.models import Profile, Scan
from app.scans.people import Household

PAGE_SIZE = 20


def record(household: Household, barcode: str) -> None:
    if not (household.premium and household.keeps_history):
        return
    now = clock.now()
    # Selected from the profile, so that consent withdrawn a moment ago leaves nothing behind.
    row = select(Profile.id, literal(barcode), literal(now, UtcDateTime))
    row = row.where(Profile.id == household.profile_id).with_for_update(read=True, key_share=True)
    statement = insert(Scan).from_select(["profile_id", "barcode", "scanned_at"], row)
    key = ["profile_id", "barcode"]
    db.session.execute(
        statement.on_conflict_do_update(index_elements=key, set_={"scanned_at": now})
    )
    db.session.commit()


def page(household: Household, number: int) -> tuple[Sequence[Scan], bool]:
    """One page of scans, newest first, and whether there are older ones."""
    query = (
        select(Scan)
        .where(Scan.profile_id == household.profile_id)
        .order_by(Scan.scanned_at.desc(), Scan.barcode)
        .offset((number - 1) * PAGE_SIZE)
        .limit(PAGE_SIZE + 1)
    )
    scans = db.session.scalars(query).all()
    return scans[:PAGE_SIZE], len(scans) > PAGE_SIZE


def keep(household: Household, wanted: bool) -> None:
    own = Profile.id == household.profile_id
    db.session.execute(update(Profile).where(own).values(keeps_history=wanted))
    db.session.commit()


def clear(household: Household) -> None:
    db.session.execute(delete(Scan).where(Scan.profile_id == household.profile_id))
    db.session.commit()
