"""Saved products, and the notice when one's recipe changes."""

from collections import Counter
from collections.abc import Iterator

from sqlalchemy import ColumnElement, Select, and_, delete, exists, func, select, update
from sqlalchemy.orm import aliased

from app.accounts.caller import Caller
from app.accounts.users import lock_living, notify
from app.catalog.listing import listing
from app.catalog.models import Revision
from app.core import clock
from app.core.database import db, insert
from app.core.errors import Refusal
from app.core.pauses import must_break_off
from app.core.settings import settings
from app.scans.models import Profile, SavedProduct
from app.scans.people import Household, household_of
from app.scans.premium import require_room_to_add
from app.scans.recipes import Change, change_between

JOB = "mail-recipe-changes"
OWNERS_PER_TRANSACTION = 100

_known = aliased(Revision)


def save(user_id: int, barcode: str) -> None:
    lock_living(user_id)
    caller = Caller(user_id=user_id)
    household = household_of(caller)
    profile_id = require_room_to_add(household)
    # Read first, so that a revision that arrives meanwhile is news.
    newest = db.session.scalar(select(func.max(Revision.id)).where(Revision.barcode == barcode))
    product = listing(barcode, caller)
    if product is None:
        raise Refusal("not_found", "We have no ingredients for that product yet.", 404)
    if len({*barcodes(household), barcode}) > (most := settings().saved_products):
        raise Refusal("saved_full", f"You can save {most} products. Remove one first.")
    statement = insert(SavedProduct).values(
        profile_id=profile_id,
        barcode=barcode,
        revision_id=product.revision_id,
        seen_up_to=newest or 0,
        mailed_up_to=newest or 0,
    )
    db.session.execute(statement.on_conflict_do_nothing())
    db.session.commit()


def remove(household: Household, barcode: str) -> None:
    db.session.execute(delete(SavedProduct).where(_this(household, barcode)))
    db.session.commit()


def barcodes(household: Household) -> list[str]:
    """Newest first."""
    query = select(SavedProduct.barcode).where(SavedProduct.profile_id == household.profile_id)
    return list(db.session.scalars(query.order_by(SavedProduct.saved_at.desc(), "barcode")))


def is_saved(household: Household, barcode: str) -> bool:
    if not household.has_saved:
        return False
    return bool(db.session.scalar(select(exists().where(_this(household, barcode)))))


def changes(household: Household) -> dict[str, Change]:
    """The latest change that the owner has not yet acknowledged, for each product with one."""
    return _changes(SavedProduct.profile_id == household.profile_id)


def change_to(household: Household, barcode: str) -> Change | None:
    return _changes(_this(household, barcode)).get(barcode)


def acknowledge(household: Household, barcode: str, revision_id: int) -> None:
    """Make the recipe that a notice showed the known one. A still later change stays news."""
    belongs = exists().where(Revision.id == revision_id, Revision.barcode == barcode)
    news = and_(_this(household, barcode), SavedProduct.seen_up_to < revision_id, belongs)
    db.session.execute(
        update(SavedProduct).where(news).values(revision_id=revision_id, seen_up_to=revision_id)
    )
    db.session.commit()


def mail_changes(dry_run: bool = False) -> Counter[str]:
    """Tell each owner that something changed, once a day at most. The e-mail names no product."""
    outcomes: Counter[str] = Counter()
    newest = db.session.scalar(select(func.max(Revision.id))) or 0
    unmailed = and_(Revision.id > SavedProduct.mailed_up_to, Revision.id <= newest)
    due = _later(unmailed).join(Profile).with_only_columns(Profile.id, Profile.user_id).distinct()
    owners = db.session.execute(due).all()
    for start in range(0, len(owners), OWNERS_PER_TRANSACTION):
        if must_break_off(JOB):
            break
        users = dict(owners[start : start + OWNERS_PER_TRANSACTION])
        theirs = SavedProduct.profile_id.in_(users)
        changed = {profile_id for profile_id, _ in _each_change(and_(theirs, unmailed))}
        outcomes += Counter(mailed=len(changed), unchanged=len(users) - len(changed))
        if dry_run:
            continue
        for user_id in filter(None, map(users.get, changed)):
            notify(user_id, "recipe_changed", once_key=f"recipe:{user_id}:{clock.now().date()}")
        behind = SavedProduct.mailed_up_to < newest
        db.session.execute(update(SavedProduct).where(theirs, behind).values(mailed_up_to=newest))
        db.session.commit()
    return outcomes


def _changes(among: ColumnElement[bool]) -> dict[str, Change]:
    return {change.after.barcode: change for _, change in _each_change(among)}


def _each_change(among: ColumnElement[bool]) -> Iterator[tuple[int, Change]]:
    """Oldest first, each with the id of the profile that saved the product."""
    query = _later(among).join(_known, _known.id == SavedProduct.revision_id).order_by(Revision.id)
    rows = db.session.execute(query.add_columns(_known, SavedProduct.profile_id))
    for after, before, profile_id in rows:
        if change := change_between(before, after):
            yield profile_id, change


def _later(among: ColumnElement[bool]) -> Select[Revision]:
    """The good revisions of saved products that their owners have not seen."""
    return (
        select(Revision)
        .join_from(SavedProduct, Revision, Revision.barcode == SavedProduct.barcode)
        .where(among, Revision.servable, Revision.id > SavedProduct.seen_up_to)
    )


def _this(household: Household, barcode: str) -> ColumnElement[bool]:
    return and_(SavedProduct.profile_id == household.profile_id, SavedProduct.barcode == barcode)
