"""The `validate-referrals` job. Each morning makes rows due, and the workers share them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import partial

from sqlalchemy import ColumnElement, func, select, update

from app.core import clock
from app.core.database import db
from app.core.leases import lease_end, take_first
from app.core.pauses import must_break_off, refuse_if_paused
from app.core.prepared import Prepared
from app.core.settings import settings
from app.referrals import checks, decisions, evidence
from app.referrals.checks import Evidence
from app.referrals.evidence import Methods
from app.referrals.models import Decider, Decision, Referral, State
from app.referrals.reports import FAILED, Report, attempt, tally

JOB = "validate-referrals"
CHUNK = 50
RETRY = timedelta(hours=1)
# Of two referrals paid with one card, the earlier is the one that passes.
OLDEST_FIRST = (Referral.paid_at, Referral.id)

_NEXT_DUE = Prepared(select(func.min(Referral.due_at)))


def start_morning() -> Counter[str]:
    _set_due(_ready(), clock.now())
    return Counter()


def next_due() -> datetime | None:
    return _NEXT_DUE.value()


def check_due() -> Counter[str]:
    """Decide one chunk of the referrals that are due."""
    outcomes: Counter[str] = Counter()
    while outcomes.total() < CHUNK and not must_break_off(JOB) and (referral_id := _claim()):
        report = attempt("referral", referral_id, _decide_daily)
        if report.outcome == FAILED:
            _set_due((Referral.id == referral_id) & _ready(), clock.now() + RETRY)
        outcomes[report.outcome] += 1
    return outcomes


def check_missed() -> Counter[str]:
    """Give each missed referral the one check that it was owed."""
    refuse_if_paused(JOB)
    return tally(
        attempt("referral", referral_id, _decide_missed)
        for referral_id in _missed_ids()
        if not must_break_off(JOB)
    )


def preview(*, missed: bool = False) -> Iterator[Report]:
    """What a run would decide. It refreshes our copy of Stripe, and changes nothing else."""
    rehearsal = _Rehearsal(Decider.MISSED_RUN if missed else Decider.DAILY_JOB)
    for referral_id in _missed_ids() if missed else _ids(_ready()):
        yield attempt("referral", referral_id, rehearsal.decide)


def _decide_daily(referral_id: int) -> Report:
    referral, today = db.session.get_one(Referral, referral_id), clock.now().date()
    wanted = referral.state is State.PENDING and today in referral.window
    methods = evidence.read_stripe(referral) if wanted else None
    # Another worker or an operator may have decided meanwhile, so the row is read again.
    decisions.hold(referral, methods)
    if referral.state is State.PENDING and today > referral.window.last_day:
        return _carry_out(referral, _lapse(referral))
    if not (methods and referral.state is State.PENDING and today in referral.window):
        referral.due_at = None
        return _overtaken(referral)
    return _check(referral, methods, today, Decider.DAILY_JOB)


def _decide_missed(referral_id: int) -> Report:
    referral, today = db.session.get_one(Referral, referral_id), clock.now().date()
    methods = evidence.read_stripe(referral)
    decisions.hold(referral, methods)
    if not _was_missed(referral, today):
        return _overtaken(referral)
    return _check(referral, methods, today, Decider.MISSED_RUN)


def _check(referral: Referral, methods: Methods, today: date, decider: Decider) -> Report:
    report = _carry_out(referral, _judge(evidence.gather(referral, methods), decider))
    referral.checked_on = today
    return report


class _Rehearsal:
    """Remembers what it would have validated, because that bears on the referrals after it."""

    def __init__(self, decider: Decider) -> None:
        self.decider = decider
        self.used: set[str | None] = set()
        self.validations: Counter[int] = Counter()

    def decide(self, referral_id: int) -> Report:
        referral = db.session.get_one(Referral, referral_id)
        if self.decider is Decider.DAILY_JOB and clock.now().date() > referral.window.last_day:
            return _report(referral, _lapse(referral))
        found = evidence.gather(referral, evidence.read_stripe(referral))
        found = replace(
            found,
            used_methods=found.used_methods | (found.referee_methods & self.used),
            sponsor_validations=found.sponsor_validations + self.validations[referral.sponsor_id],
        )
        decision = _judge(found, self.decider)
        if decision.outcome is State.VALIDATED:
            self.used |= found.paid_with
            self.validations[referral.sponsor_id] += 1
        return _report(referral, decision)


def _judge(found: Evidence, decider: Decider) -> Decision:
    results = checks.run_checks(found, settings().referrals_without_fingerprint)
    outcome = checks.outcome_of(results, last_chance=decider is Decider.MISSED_RUN)
    return Decision(
        outcome=outcome, decider=decider, reason=checks.summary(results), checks=results
    )


def _lapse(referral: Referral) -> Decision:
    last_day = referral.window.last_day
    close = partial(decisions.without_checks, referral, decider=Decider.DAILY_JOB)
    if referral.had_last_check:
        faults = checks.summary(decisions.last_checks(referral))
        return close(
            State.GIVEN_UP, reason=f"It still failed on its last day, {last_day}. {faults}"
        )
    return close(State.MISSED, reason=f"It was not checked on its last day, {last_day}.")


def _was_missed(referral: Referral, today: date) -> bool:
    """The daily job may not have run yet to say so."""
    if referral.state is State.PENDING:
        return today > referral.window.last_day and not referral.had_last_check
    return referral.state is State.MISSED


def _missed_ids() -> list[int]:
    query = select(Referral).where((Referral.state == State.MISSED) | _ready())
    found = db.session.scalars(query.order_by(*OLDEST_FIRST))
    return [referral.id for referral in found if _was_missed(referral, clock.now().date())]


def _carry_out(referral: Referral, decision: Decision) -> Report:
    decisions.carry_out(referral, decision)
    return _report(referral, decision)


def _report(referral: Referral, decision: Decision) -> Report:
    return Report("referral", referral.id, decision.outcome.value, decision.reason, decision.checks)


def _overtaken(referral: Referral) -> Report:
    return Report("referral", referral.id, "overtaken", f"It is now {referral.state}.")


def _ready() -> ColumnElement[bool]:
    return (Referral.state == State.PENDING) & (Referral.first_check_on <= clock.now().date())


def _ids(which: ColumnElement[bool]) -> list[int]:
    return list(db.session.scalars(select(Referral.id).where(which).order_by(*OLDEST_FIRST)))


def _set_due(which: ColumnElement[bool], moment: datetime) -> None:
    statement = update(Referral).where(which).values(due_at=moment)
    db.session.execute(statement, execution_options={"synchronize_session": False})
    db.session.commit()


def _claim() -> int | None:
    due = Referral.due_at <= clock.now()
    return take_first(Referral.id, due, (Referral.due_at, *OLDEST_FIRST), due_at=lease_end())
