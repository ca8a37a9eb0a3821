"""Whose revisions and reports they are: claimed from a device, exported, and erased."""

import secrets
from collections import defaultdict

from sqlalchemy import select, update

from app.accounts.models import User
from app.accounts.users import lock_living
from app.catalog import reports
from app.catalog.models import Authored, Report, Revision
from app.core.database import db, lock


def export(user_id: int) -> dict[str, object]:
    return {
        "revisions": [
            {
                "barcode": revision.barcode,
                "text": revision.text,
                "kind": revision.kind,
                "confidence": revision.confidence,
                "state": revision.state,
                "createdAt": revision.created_at,
            }
            for revision in _revisions_by(user_id)
        ],
        "reports": [
            {
                "barcode": barcode,
                "reason": report.reason,
                "createdAt": report.created_at,
                "closedAt": report.closed_at,
            }
            for barcode, report in _reports_by(user_id)
        ],
    }


def erase(user_id: int) -> None:
    """Take the user's name off their rows, which keep the weight they had. The caller commits."""
    was_account = db.session.get_one(User, user_id).confirmed_at is not None
    stand_ins: defaultdict[str, str] = defaultdict(lambda: secrets.token_hex(8))
    filed = _reports_by(user_id)
    for _, report in filed:
        # People explain a report with their own symptoms.
        report.reason = ""
    rows: list[tuple[str, Authored]] = [(row.barcode, row) for row in _revisions_by(user_id)]
    for barcode, row in (*rows, *filed):
        row.user_id = row.device_id = None
        row.former_account = stand_ins[barcode] if was_account else None
    db.session.flush()


def claim_from_device(user_id: int, device_id: int) -> None:
    lock_living(user_id)
    for model in (Revision, Report):
        unclaimed = update(model).where(model.device_id == device_id, model.user_id.is_(None))
        db.session.execute(unclaimed.values(user_id=user_id))
    _recount_reports(user_id)


def count_as_an_account(_app: object, user: User, **_: object) -> None:
    _recount_reports(user.id)


def _recount_reports(user_id: int) -> None:
    """Reports made before there was an account count as an account's from now on."""
    still_open = [(barcode, row) for barcode, row in _reports_by(user_id) if not row.closed_at]
    lock("barcode", *(barcode for barcode, _ in still_open))
    for _, report in still_open:
        reports.suspend_if_due(report.revision_id)


def _revisions_by(user_id: int) -> list[Revision]:
    query = select(Revision).where(Revision.user_id == user_id).order_by(Revision.id)
    return list(db.session.scalars(query))


def _reports_by(user_id: int) -> list[tuple[str, Report]]:
    query = select(Revision.barcode, Report).join_from(Report, Revision)
    rows = db.session.execute(query.where(Report.user_id == user_id).order_by(Report.id))
    return [(barcode, report) for barcode, report in rows]
