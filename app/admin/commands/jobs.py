from collections import Counter
from collections.abc import Iterator

import click

from app.admin.actions import logged
from app.admin.commands.options import reason_option
from app.billing.client import stripe_errors_refused
from app.command_context import command_context
from app.core import pauses
from app.core.errors import Refusal
from app.core.output import counted, emit, json_option
from app.referrals import validation
from app.referrals.reports import Report
from jobs import runner
from jobs.audit import find_problems
from jobs.schedule import job_named
from jobs.status import statuses


@click.group()
def jobs() -> None:
    """List, run, pause and resume jobs."""


@jobs.command("list")
@json_option
def list_jobs(as_json: bool) -> None:
    """Show each job's last and next run."""
    with command_context():
        for status in statuses():
            record, next_run = status.record, status.next_run
            when = f"next {next_run:%Y-%m-%d %H:%M}" if next_run else "idle"
            row = {
                "name": record.name,
                "paused": record.paused_at is not None,
                "lastRun": record.finished_at and record.finished_at.isoformat(),
                "nextRun": next_run and next_run.isoformat(),
                "outcomes": record.outcomes,
                "error": record.error,
            }
            state = "paused" if record.paused_at else when
            emit(as_json, row, f"{record.name:20} {state:22} {record.error or status.job.summary}")


@jobs.command()
@click.argument("name")
@click.option("--dry-run", is_flag=True, help="Say what would happen, and change nothing.")
@click.option("--missed", is_flag=True, help="Give each missed referral its check.")
@json_option
def run(name: str, dry_run: bool, missed: bool, as_json: bool) -> None:
    """Run a job now, and count its outcomes."""
    job = job_named(name)
    if missed and name != validation.JOB:
        raise click.UsageError(f"--missed is only for {validation.JOB}.")
    with command_context(), stripe_errors_refused():
        if not dry_run:
            outcomes = _run_missed() if missed else runner.run_now(name)
        elif job.dry_run:
            found = validation.preview(missed=True) if missed else job.dry_run()
            outcomes = found if isinstance(found, Counter) else _show(found, as_json)
        else:
            raise Refusal("no_dry_run", f"{name} has no dry run.")
    emit(as_json, outcomes, counted(outcomes) or "Nothing was due.")
    if outcomes["failed"]:
        raise Refusal("job_failed", f"{outcomes['failed']} failed, and will be tried again.")


def _run_missed() -> Counter[str]:
    outcomes = validation.check_missed()
    outcomes.update(runner.apply_unless_paused())
    return outcomes


def _show(reports: Iterator[Report], as_json: bool) -> Counter[str]:
    outcomes: Counter[str] = Counter()
    for report in reports:
        emit(as_json, report.as_json(), str(report))
        outcomes[report.outcome] += 1
    return outcomes


@jobs.command()
@click.argument("name")
@reason_option
@json_option
def pause(name: str, reason: str, as_json: bool) -> None:
    """Stop a job at once. Pages and checkout keep working."""
    with command_context(), logged(None, "Paused", job_named(name).name, reason):
        pauses.pause(name)
    emit(as_json, {"name": name, "paused": True}, f"{name} is paused.")


@jobs.command()
@click.argument("name")
@reason_option
@json_option
def resume(name: str, reason: str, as_json: bool) -> None:
    """Let a paused job run again. It catches up on what it missed."""
    with command_context(), logged(None, "Resumed", job_named(name).name, reason):
        pauses.resume(name)
    emit(as_json, {"name": name, "paused": False}, f"{name} is running again.")


@click.command()
@json_option
def audit(as_json: bool) -> None:
    """Check the reward ledger against Stripe's invoices."""
    with command_context(), stripe_errors_refused():
        problems = find_problems()
    summary = "\n".join(problems) or "Every reward is accounted for."
    emit(as_json, {"ok": not problems, "problems": problems}, summary)
    if problems:
        raise Refusal("audit_failed", f"The audit found {len(problems)} problem(s).")
