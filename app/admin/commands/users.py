from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import click

from app.accounts import tokens
from app.accounts.models import User
from app.accounts.users import create_account
from app.admin import second_factor
from app.admin.actions import logged
from app.admin.commands.options import reason_option
from app.admin.trail import identify
from app.command_context import command_context
from app.core.errors import Refusal
from app.core.output import emit, json_option
from app.referrals import sponsors
from app.site import everything

PROMOTED = "Made an operator of"

user_argument = click.argument("who", metavar="EMAIL|NUMBER")


@click.group()
def users() -> None:
    """Make accounts, and choose who is an operator."""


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
        promotion = logged(None, PROMOTED, f"user {user_id}", "Added as one", user_id=user_id)
        with promotion if operator else nullcontext():
            token = tokens.issue_api_token(user_id, "Made with the account")
    emit(as_json, {"id": user_id, "token": token}, f"User {user_id} has the API token {token}")


@users.command()
@user_argument
@reason_option
@json_option
def promote(who: str, reason: str, as_json: bool) -> None:
    """Let an account use /admin."""
    with _changing(who, PROMOTED, reason, as_json) as user:
        # Anyone can sign up with an address that is not theirs.
        if not (user.active and user.confirmed_at):
            raise Refusal("unconfirmed", "Only a confirmed, active account can be an operator.")
        user.operator = True


@users.command()
@user_argument
@reason_option
@json_option
def demote(who: str, reason: str, as_json: bool) -> None:
    """Shut an operator out of /admin, at once."""
    with _changing(who, "Took the console from", reason, as_json) as user:
        user.operator = False
        second_factor.reset(user.id)


@users.command("reset-second-factor")
@user_argument
@reason_option
@json_option
def reset_second_factor(who: str, reason: str, as_json: bool) -> None:
    """Forget an operator's authenticator app. Their next visit to /admin sets up another."""
    with _changing(who, "Reset the second factor of", reason, as_json) as user:
        second_factor.reset(user.id)


@users.command()
@user_argument
@json_option
@click.confirmation_option(prompt="Erase this account for good?")
def erase(who: str, as_json: bool) -> None:
    """Delete an account as its owner would, and cancel its subscription."""
    with _changing(who, "Erased", "Erased with the account", as_json) as user:
        everything.erase(user.id)


@contextmanager
def _changing(who: str, action: str, reason: str, as_json: bool) -> Iterator[User]:
    with command_context():
        user = identify(who)
        with logged(None, action, f"user {user.id}", reason, user_id=user.id):
            yield user
        emit(as_json, {"id": user.id}, f"{action} user {user.id}.")
