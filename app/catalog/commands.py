import gc
import sys
import time
from io import BufferedReader
from pathlib import Path

import click

from app.catalog.export_formats import BUFFER_BYTES, read_export
from app.catalog.importer import Tally, import_rows
from app.command_context import command_context
from app.core.output import emit, json_option

SECONDS_BETWEEN_PROGRESS = 2


@click.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@json_option
def import_export(file: Path, as_json: bool) -> None:
    """Load an Open Food Facts export: the full one, the website's or JSON Lines, gzipped or not.

    It is safe to interrupt, to run again, and to run while the site is serving.
    """
    tally = Tally()
    with file.open("rb", BUFFER_BYTES) as export, command_context():
        assert isinstance(export, BufferedReader)
        # Every batch would otherwise make the collector walk the whole app again.
        gc.freeze()
        size, next_progress = file.stat().st_size, 0.0
        try:
            for _ in import_rows(read_export(export), tally):
                if time.monotonic() >= next_progress:
                    next_progress = time.monotonic() + SECONDS_BETWEEN_PROGRESS
                    # A pipe has no size.
                    done = f"{export.tell() / size:4.0%} " if export.seekable() else ""
                    click.echo(f"{done}{_counts(tally)}", err=True)
        except KeyboardInterrupt:
            click.echo(f"munchable: stopped at {_counts(tally)}. Run again to finish.", err=True)
            sys.exit(130)
    reasons = dict(tally.reasons.most_common())
    lines = (f"{count:>11,}  {reason.replace('_', ' ')}" for reason, count in reasons.items())
    emit(
        as_json,
        {"imported": tally.imported, "skipped": tally.skipped, "reasons": reasons},
        "\n".join([_counts(tally), *lines]),
    )


def _counts(tally: Tally) -> str:
    return f"{tally.imported:,} imported, {tally.skipped:,} skipped"
