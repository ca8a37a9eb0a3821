"""Reporting a revision, and what an operator decides about it. Callers commit."""

from collections import defaultdict
from dataclasses import dataclass

from sqlalchemy import distinct, func, select, update

from app.accounts.caller import Caller
from app.accounts.users import lock_living
from app.catalog import authors, signals, trust
from app.catalog.listing import entries
from app.catalog.models import Product, Report, Revision, State
from app.catalog.trust import Entry
from app.catalog.wording import agree
from app.core import clock
from app.core.database import db, lock
from app.core.errors import Refusal
from app.core.settings import settings

MAX_REASON_LENGTH = 2000
RETIRED_BEFORE = "Raised automatically: this is the same list as one that was retired."

_is_open = Report.closed_at.is_(None)


@dataclass(frozen=True, slots=True)
class Reported:
    """A revision that waits for an operator, with its open reports."""

    product: Product
    revision: Revision
    reports: list[Report]


def report(barcode: str, caller: Caller, reason: str, revision_id: int | None = None) -> None:
    """Report one revision of a product: by default, the list on show."""
    reason = reason.strip()
    if not reason:
        raise Refusal("reason_missing", "Say what is wrong, so that we know what to check.")
    if len(reason) > MAX_REASON_LENGTH:
        raise Refusal("reason_too_long", f"Keep the reason to {MAX_REASON_LENGTH:,} characters.")
    lock_living(caller.user_id)
    lock("barcode", barcode)
    for target in targets(barcode, caller, revision_id):
        _file(target.id, caller, reason)
        suspend_if_due(target.id)


def targets(barcode: str, caller: Caller, revision_id: int | None = None) -> list[Entry]:
    """The revisions that a report from this caller would be about."""
    standing = [entry for entry in entries(barcode) if not entry.retired]
    if revision_id is None:
        # Someone who has read the pack is shown their own list, and may mean either.
        shown = (trust.choose(standing, viewer) for viewer in (None, authors.viewer(caller)))
        found = [trust.original(entry, standing) for entry in shown if entry]
    else:
        found = [entry for entry in standing if entry.id == revision_id]
    if not found:
        raise Refusal("nothing_to_report", "We hold no such ingredient list.", 404)
    return list(dict.fromkeys(found))


def _file(revision_id: int, caller: Caller, reason: str) -> None:
    """Each person has one open report on a revision, with their latest reason."""
    theirs = authors.author(Report.__table__) == caller.key
    filed = db.session.scalar(
        select(Report).where(Report.revision_id == revision_id, _is_open, theirs)
    ) or Report(revision_id=revision_id, user_id=caller.user_id, device_id=caller.device_id)
    filed.reason = reason
    db.session.add(filed)


def flag_copies_of_retired(barcode: str, from_id: int) -> None:
    """Report the revisions from this id on that say what a retired one said."""
    held = entries(barcode)
    retired = [entry.text for entry in held if entry.retired]
    _flag_copies(retired, [entry for entry in held if entry.id >= from_id])


def _flag_copies(retired: list[str], candidates: list[Entry]) -> None:
    """Otherwise a copy would take a retired list's place, with no doubt on it."""
    for entry in candidates:
        if not (entry.retired or entry.reported) and any(agree(entry.text, t) for t in retired):
            db.session.add(Report(revision_id=entry.id, reason=RETIRED_BEFORE))
    db.session.flush()


def suspend_if_due(revision_id: int) -> None:
    """Take a revision out of service if enough accounts besides its author have reported it."""
    revision = _locked(revision_id)
    reporter = authors.author(Report.__table__)
    accounts = db.session.execute(
        select(func.count(distinct(reporter)))
        .select_from(Report)
        .join(Revision)
        .outerjoin(authors.users, authors.users.c.id == Report.user_id)
        .where(Revision.id == revision_id, _is_open, authors.by_account(Report.__table__))
        .where(reporter.is_distinct_from(authors.author(Revision.__table__)))
    ).scalar_one()
    if revision.state == State.IN_SERVICE and accounts >= settings().reports_to_suspend:
        revision.state = State.OUT_OF_SERVICE
        db.session.flush()


def open_reports(limit: int = 100) -> list[Reported]:
    """The revisions that have waited longest."""
    waiting = select(Report.revision_id).where(_is_open).group_by(Report.revision_id)
    rows = db.session.execute(
        select(Product, Revision, Report)
        .select_from(Report)
        .join(Revision)
        .join(Product)
        .where(_is_open, Revision.id.in_(waiting.order_by(func.min(Report.id)).limit(limit)))
        .order_by(Report.id)
    )
    grouped = defaultdict(list)
    for product, revision, filed in rows:
        grouped[product, revision].append(filed)
    return [Reported(product, revision, filed) for (product, revision), filed in grouped.items()]


def dismiss(revision_id: int) -> None:
    """The reports are mistaken: close them, and put the revision back in service."""
    revision = _locked(revision_id)
    _close_reports(revision_id)
    if revision.state == State.OUT_OF_SERVICE:
        revision.state = State.IN_SERVICE
        db.session.flush()
        signals.back_in_service.send(revision_id)


def retire(revision_id: int) -> None:
    """The revision is wrong: it stays in the history, and counts for nothing."""
    revision = _locked(revision_id)
    if revision.state == State.RETIRED:
        return
    _close_reports(revision_id)
    revision.state = State.RETIRED
    db.session.flush()
    _flag_copies([revision.text], entries(revision.barcode))


def vouch(revision_id: int) -> None:
    """The operator has checked the list against the pack, which also answers its reports."""
    revision = _locked(revision_id)
    if revision.state == State.RETIRED or not revision.confident:
        raise Refusal("cannot_vouch", "A retired or blurry read cannot be vouched for.", 409)
    revision.vouched_at = clock.now()
    dismiss(revision_id)


def _locked(revision_id: int) -> Revision:
    revision = db.session.get(Revision, revision_id)
    if revision is None:
        raise Refusal("not_found", "There is no such revision.", 404)
    lock("barcode", revision.barcode)
    return revision


def _close_reports(revision_id: int) -> None:
    closing = update(Report).where(Report.revision_id == revision_id, _is_open)
    db.session.execute(closing.values(closed_at=clock.now()))
