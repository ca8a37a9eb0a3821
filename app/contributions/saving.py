"""Saving a read: it joins the catalog, and may earn."""

from app.accounts.caller import Caller
from app.accounts.users import lock_living
from app.catalog import revisions
from app.catalog.models import Kind
from app.contributions import receipts
from app.contributions.earning import decide
from app.contributions.models import Contribution
from app.contributions.past_earnings import history_of, record_earning
from app.contributions.receipts import Receipt
from app.core import clock
from app.core.database import db, lock
from app.core.errors import Refusal
from app.core.settings import settings
from app.core.throttle import throttle

KINDS_WORTH_A_POINT = (Kind.CORRECTION, Kind.IMPROVEMENT, Kind.CONFIRMATION)


def save(
    caller: Caller, barcode: str, text: str, signed_receipt: str, *, name: str = "", brand: str = ""
) -> Contribution:
    """Save a read, once, and decide whether it earns. The same receipt again gets this answer."""
    throttle("save", caller.key, "300/minute")
    receipt = receipts.verify(signed_receipt, caller, barcode, text)
    # The user's lock guards their limits, and the barcode's makes one of two savers the first.
    lock_living(caller.user_id)
    lock("barcode", barcode)
    contribution = db.session.get(Contribution, receipt.id)
    if contribution is None:
        _refuse_if_expired(receipt)
        contribution = _contribute(caller, receipt, receipts.as_read(text), name, brand)
        db.session.add(contribution)
    db.session.commit()
    return contribution


def _refuse_if_expired(receipt: Receipt) -> None:
    if receipt.expired:
        minutes = settings().receipt_minutes
        message = f"A read can be saved for {minutes} minutes. Take the photo again."
        raise Refusal("expired_receipt", message)


def _contribute(caller: Caller, receipt: Receipt, text: str, name: str, brand: str) -> Contribution:
    now, user_id, barcode = clock.now(), caller.user_id, receipt.barcode
    held_servable = revisions.has_servable(barcode)
    saved = revisions.add_read(
        barcode,
        text,
        confidence=receipt.confidence,
        confident=receipt.confident,
        caller=caller,
        name=name,
        brand=brand,
    )
    reason = decide(
        confident=receipt.confident,
        held_servable=held_servable,
        repeat=saved.kind is Kind.REPEAT,
        history=history_of(user_id, barcode, text, now) if user_id else None,
    )
    if user_id and reason.earned:
        record_earning(user_id, saved.revision, now)
    return Contribution(
        receipt_id=receipt.id,
        user_id=user_id,
        barcode=barcode,
        filled_gap=receipt.confident and not held_servable,
        reason=reason,
        points=int(bool(user_id) and saved.kind in KINDS_WORTH_A_POINT),
        saved_at=now,
    )
