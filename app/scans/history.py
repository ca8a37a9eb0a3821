"""The products that a Premium member has checked, each once, with no verdict."""

from collections.abc import Sequence
from functools import cache

from sqlalchemy import Insert, String, bindparam, delete, select, update

from app.core import clock
from app.core.database import UtcDateTime, db, insert
from app.core.prepared import Prepared
from app.scans.models import Profile, Scan
from app.scans.people import Household

PAGE_SIZE = 20

_NEWEST_FIRST = Scan.scanned_at.desc(), Scan.barcode.desc()
_LATEST = Prepared(
    select(Scan.barcode, Scan.scanned_at)
    .where(Scan.profile_id == bindparam("profile_id"))
    .order_by(*_NEWEST_FIRST)
    .limit(bindparam("limit"))
    .offset(bindparam("offset"))
)


def record(household: Household, barcode: str) -> None:
    if not (household.premium and household.keeps_history):
        return
    now = clock.now()
    # History shows an order and a day, and looking at the same product again changes neither.
    for latest, scanned_at in _LATEST.rows(profile_id=household.profile_id, limit=1, offset=0):
        if (latest, scanned_at.date()) == (barcode, now.date()):
            return
    values = {"profile": household.profile_id, "code": barcode, "now": now}
    db.session.connection().execute(_upsert(db.engine.dialect.name), values)
    db.session.commit()


@cache
def _upsert(_dialect: str) -> Insert:
    # Selected from the profile, so that consent withdrawn a moment ago leaves nothing behind.
    row = select(Profile.id, bindparam("code", type_=String), bindparam("now", type_=UtcDateTime))
    row = row.where(Profile.id == bindparam("profile")).with_for_update(read=True, key_share=True)
    statement = insert(Scan).from_select(["profile_id", "barcode", "scanned_at"], row)
    return statement.on_conflict_do_update(
        index_elements=["profile_id", "barcode"], set_={"scanned_at": statement.excluded.scanned_at}
    )


def page(household: Household, number: int) -> tuple[Sequence[Scan], bool]:
    """One page of scans, newest first, and whether there are older ones."""
    query = (
        select(Scan)
        .where(Scan.profile_id == household.profile_id)
        .order_by(*_NEWEST_FIRST)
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
