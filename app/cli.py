"""The `munchable` command. A subcommand's module is imported only when it runs."""

import atexit
import gc
import sys
from pkgutil import resolve_name
from typing import cast

import click

from app.core.errors import Refusal

COMMANDS = {
    "run": ("app.local.commands:run", "Serve locally, with a pretend Stripe and demo data."),
    "read-label": ("app.contributions.commands:read_label", "Read label photos as a capture does."),
    "check": ("app.diet.commands:check", "Give the verdict for an ingredient text."),
    "import": ("app.catalog.commands:import_export", "Load an Open Food Facts export."),
    "models": ("app.contributions.commands:models", "Fetch the label reader's models."),
    "users": ("app.admin.commands.users:users", "Make accounts, and choose who is an operator."),
    "jobs": ("app.admin.commands.jobs:jobs", "List, run, pause and resume jobs."),
    "audit": (
        "app.admin.commands.jobs:audit",
        "Check the ledger against Stripe's invoices.",
    ),
    "stripe": ("app.billing.commands:stripe", "Set up a Stripe account."),
    "migrate": ("app.admin.commands.database:migrate", "Bring the database up to date."),
    "recover": (
        "app.admin.commands.database:recover",
        "Level a restored database with Stripe.",
    ),
    "worker": ("jobs.commands:worker", "Run jobs from the RQ queue."),
    "scheduler": ("jobs.commands:scheduler", "Queue jobs as they fall due."),
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return cast(click.Command, resolve_name(COMMANDS[cmd_name][0]))

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])


@click.group(cls=LazyGroup)
@click.version_option(package_name="munchable")
def munchable() -> None:
    """Scan a barcode and learn whether you can eat it."""


def main() -> None:
    """Run the command, turning any expected failure into one line and a non-zero exit."""
    # Python would otherwise spend a fifth of a short command on a last search for garbage.
    atexit.register(gc.freeze)
    try:
        sys.exit(munchable.main(standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as no_arguments:
        click.echo(no_arguments.format_message())
    except click.ClickException as error:
        click.echo(f"munchable: {' '.join(error.format_message().split())}", err=True)
        sys.exit(error.exit_code)
    except (Refusal, OSError) as error:
        sys.exit(f"munchable: {error}")
    except click.Abort:
        sys.exit(130)
