import click

from app.command_context import production_context
from jobs import queue


@click.command()
def worker() -> None:
    """Run jobs from the RQ queue. Start as many as you like."""
    with production_context():
        queue.work_forever()


@click.command()
def scheduler() -> None:
    """Queue jobs as they fall due. A second one does no harm."""
    with production_context():
        queue.schedule_forever()
