"""Every job, and when it runs. Times are UTC."""

from functools import partial

from app.billing import claims, inbox
from app.contributions import announcements, settlement
from app.core import mail
from app.core.errors import Refusal
from app.core.settings import settings
from app.referrals import repair, validation
from app.rewards import apply, notices, standby
from app.scans import saved
from jobs import alerts, audit
from jobs.job import Backlog, Job, Timed


def all_jobs() -> list[Job]:
    """In the order in which they run when several are due."""
    return [
        Job(
            "sweep-stripe",
            "Fetch the Stripe events that no webhook brought.",
            timed=Timed("0 3 * * *", inbox.sweep),
            then_apply=True,
        ),
        Job(
            settlement.JOB,
            "Turn each finished month's products into a reward.",
            # Daily, for whoever confirms their address after their month has settled.
            timed=Timed(f"0 {settings().settlement_hour} * * *", settlement.settle_months),
            dry_run=partial(settlement.settle_months, dry_run=True),
            then_apply=True,
        ),
        Job(
            apply.JOB,
            "Take rewards to Stripe, and bring our copy of Stripe up to date.",
            timed=Timed("0 3 * * *", apply.mark_unfinished),
            backlog=Backlog(claims.next_due, apply.apply_due),
        ),
        Job(
            standby.JOB,
            "While apply-rewards is paused, keep turning Premium on for those who pay.",
            backlog=Backlog(standby.next_due, standby.read_payments),
        ),
        Job(
            validation.JOB,
            "Check the referrals that are old enough, and reward those that pass.",
            timed=Timed(f"0 {settings().referral_check_hour} * * *", validation.start_morning),
            backlog=Backlog(validation.next_due, validation.check_due),
            dry_run=validation.preview,
            then_apply=True,
        ),
        Job(
            repair.JOB,
            "Bring open vouchers into line with Stripe, and restore any use that is missing.",
            timed=Timed("0 6 * * *", repair.repair_vouchers),
            dry_run=repair.preview,
            then_apply=True,
        ),
        Job(
            announcements.JOB,
            "Tell contributors that their month has settled.",
            backlog=Backlog(announcements.next_announcement, announcements.announce_months),
        ),
        Job(
            notices.JOB,
            "Warn subscribers before the first charge after a free month.",
            timed=Timed("0 9 * * *", notices.warn_of_charges),
        ),
        Job(
            saved.JOB,
            "Tell members that a product they saved has a new recipe.",
            timed=Timed("0 8 * * *", saved.mail_changes),
            dry_run=partial(saved.mail_changes, dry_run=True),
        ),
        Job(
            "audit",
            "Check the ledger against Stripe's invoices.",
            timed=Timed("0 7 * * *", audit.run_and_alert),
        ),
        Job(
            alerts.JOB,
            "Tell operators what needs their attention.",
            backlog=Backlog(alerts.next_due, alerts.announce),
        ),
        Job(mail.JOB, "Send the outbox.", backlog=Backlog(mail.next_due, mail.send_due)),
    ]


def job_named(name: str) -> Job:
    jobs = {job.name: job for job in all_jobs()}
    if name not in jobs:
        raise Refusal("no_such_job", f"No job is called {name}. Try {', '.join(jobs)}.", 404)
    return jobs[name]
