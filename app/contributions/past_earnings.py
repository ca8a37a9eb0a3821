"""Recording an earning, and looking up what `earning.decide` needs to know of earlier ones.

Each look-up is by index, however long the past.
"""

from datetime import datetime

from sqlalchemy import exists, func, select

from app.catalog.models import Revision
from app.contributions import likeness
from app.contributions.earning import History
from app.contributions.models import Contribution, Earning, LabelKey, was_paid
from app.contributions.periods import period_of
from app.contributions.rewards import COUNTS
from app.core.database import db

LABELS_COMPARED = 25


def history_of(user_id: int, barcode: str, text: str, now: datetime) -> History:
    added = exists().where(
        Contribution.user_id == user_id, Contribution.barcode == barcode, Contribution.filled_gap
    )
    paid = select(Earning.barcode).where(Earning.barcode == barcode, was_paid()).exists()
    added_it_before, barcode_paid_for = db.session.execute(select(added, paid)).one()

    midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
    earned_today, products_this_month = db.session.execute(
        select(
            func.count().filter(Earning.earned_at >= midnight),
            func.count().filter(COUNTS),
        )
        .join_from(Earning, Revision)
        .where(Earning.user_id == user_id, Earning.period == period_of(now))
    ).one()
    return History(
        added_it_before=added_it_before,
        barcode_paid_for=barcode_paid_for,
        earned_today=earned_today,
        barcodes_with_this_label=len(_barcodes_with_label(user_id, text) - {barcode}),
        products_this_month=products_this_month,
    )


def record_earning(user_id: int, revision: Revision, now: datetime) -> None:
    earning = Earning(
        revision_id=revision.id,
        user_id=user_id,
        barcode=revision.barcode,
        period=period_of(now),
        earned_at=now,
    )
    db.session.add(earning)
    db.session.add_all(
        LabelKey(user_id=user_id, key=key, revision_id=revision.id)
        for key in likeness.keys(revision.text)
    )


def _barcodes_with_label(user_id: int, text: str) -> set[str]:
    likeliest = (
        select(LabelKey.revision_id)
        .where(LabelKey.user_id == user_id, LabelKey.key.in_(likeness.keys(text)))
        .group_by(LabelKey.revision_id)
        .order_by(func.count().desc())
        .limit(LABELS_COMPARED)
    )
    labels = db.session.execute(
        select(Revision.barcode, Revision.text).where(Revision.id.in_(likeliest))
    )
    return {barcode for barcode, earlier in labels if likeness.near_identical(text, earlier)}
