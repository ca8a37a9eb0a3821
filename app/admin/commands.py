import click

from app.accounts import tokens
from app.accounts.users import create_account
from app.core.output import emit, json_option
from app.core.settings import settings
from app.local.context import command_context, local_context, production_context
from app.referrals import sponsors


@click.group()
def users() -> None:
    """Make accounts."""


@users.command()
@click.argument("email")
@click.option("--sponsor", metavar="EMAIL", help="The account that referred this one.")
@click.option("--operator", is_flag=True, help="Let this account use /admin.")
@json_option
def add(email: str, sponsor: str | None, operator: bool, as_json: bool) -> None:
    """Make a confirmed account and an API token. Its owner sets a password at /reset."""
    with command_context():
        sponsor_id = None if sponsor is None else sponsors.sponsor_by_email(sponsor)
        user_id = create_account(email, operator=operator).id
        if sponsor_id:
            sponsors.attach(user_id, sponsor_id)
        token = tokens.issue_api_token(user_id, "Made with the account")
    emit(as_json, {"id": user_id, "token": token}, f"User {user_id} has the API token {token}")


@click.command()
@json_option
def migrate(as_json: bool) -> None:
    """Bring the database up to date."""
    with production_context(migrate=True) if settings().is_production else local_context():
        emit(as_json, {"ok": True}, "The database is up to date.")
