"""All the health data that we hold on a user or a device."""

from sqlalchemy import select

from app.accounts.caller import Caller
from app.core.database import db
from app.scans import profiles
from app.scans.models import Profile, SavedProduct, Scan


def export(user_id: int) -> dict[str, object]:
    return _export(Caller(user_id=user_id))


def export_device(device_id: int) -> dict[str, object]:
    return _export(Caller(device_id=device_id))


def erase(user_id: int) -> None:
    profiles.erase(Caller(user_id=user_id))


def _export(caller: Caller) -> dict[str, object]:
    theirs = profiles.owned_by(caller)
    people = select(Profile).where(theirs).order_by(Profile.name)
    scans = select(Scan.barcode, Scan.scanned_at).join(Profile).where(theirs)
    saved = select(SavedProduct).join(Profile).where(theirs).order_by(SavedProduct.saved_at)
    return {
        "profiles": [
            {
                "name": profile.name or None,
                "conditions": profile.conditions,
                "avoid": profile.avoid,
                "toleratedFodmaps": profile.tolerated,
                "consentedAt": profile.consented_at,
            }
            for profile in db.session.scalars(people)
        ],
        "history": [
            {"barcode": barcode, "scannedAt": scanned_at}
            for barcode, scanned_at in db.session.execute(scans.order_by(Scan.scanned_at))
        ],
        "savedProducts": [
            {"barcode": product.barcode, "savedAt": product.saved_at}
            for product in db.session.scalars(saved)
        ],
    }
