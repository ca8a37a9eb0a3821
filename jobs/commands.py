import click

from app.command_context import production_context
from jobs.scheduler import schedule_until_stopped
from jobs.worker import work_until_stopped


@click.command()
def worker() -> None:
    """Run jobs from the RQ queue. Start as many as you like."""
    with production_context():
        work_until_stopped()


@click.command()
def scheduler() -> None:
    """Queue jobs as they fall due. A second one does no harm."""
    with production_context():
        schedule_until_stopped()
