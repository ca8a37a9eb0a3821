"""What commands print: lines for people, or JSON Lines with `--json`."""

import json
from collections.abc import Mapping

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines.")


def emit(as_json: bool, record: Mapping[str, object], text: str) -> None:
    """Print one result, as `record` for programs or as `text` for people."""
    click.echo(json.dumps(record, default=str) if as_json else text)


def counted(outcomes: Mapping[str, int]) -> str:
    return ", ".join(f"{outcome}: {count}" for outcome, count in outcomes.items())
