import click

from app.admin import recovery
from app.billing.client import stripe_errors_refused
from app.command_context import local_context, production_context
from app.core import facts
from app.core.database import db, is_postgres
from app.core.errors import Refusal
from app.core.output import counted, emit, json_option
from app.core.settings import settings


@click.command()
@json_option
def migrate(as_json: bool) -> None:
    """Bring the database up to date."""
    with production_context(migrate=True) if settings().is_production else local_context():
        # Made now, so that even the first backup can tell our Stripe customers from others.
        facts.random_once(facts.INSTALLATION)
        db.session.commit()
    emit(as_json, {"ok": True}, "The database is up to date.")


@click.command()
@json_option
def recover(as_json: bool) -> None:
    """Bring a restored database level with Stripe. Run it before anything else starts."""
    with production_context(), stripe_errors_refused():
        if not is_postgres():
            raise Refusal("not_postgresql", "Only a PostgreSQL database can be recovered.")
        outcomes = recovery.recover()
    summary = counted(outcomes) or "Nothing was lost"
    emit(as_json, outcomes, f"{summary}. Now run `munchable audit`.")
