"""`munchable check`."""

import gc
import json
from collections.abc import Iterator
from typing import TextIO

import click

from app.core.errors import Refusal
from app.core.output import emit, json_option
from app.diet.conditions import parse_conditions
from app.diet.parser import Flaw
from app.diet.reading import read
from app.diet.verdicts import Assessment, Evidence, Finding, Needs, assess


@click.command()
@click.argument("text", required=False)
@click.option("--condition", "names", multiple=True, help="What to check for; may be repeated.")
@click.option(
    "--batch",
    type=click.File(encoding="utf-8-sig"),
    help='JSON Lines of "text" and "conditions", or - for standard input.',
)
@json_option
def check(text: str | None, names: tuple[str, ...], batch: TextIO | None, as_json: bool) -> None:
    """Give the verdict for an ingredient text."""
    # A verdict makes no reference cycles, so a search for them would only walk the caches.
    gc.disable()
    click.get_current_context().call_on_close(gc.enable)
    if batch and text is None and not names:
        for verdicts in (assessment.verdicts for assessment in _assess_lines(batch)):
            summary = ", ".join(f"{condition}: {each}" for condition, each in verdicts.items())
            emit(as_json, {"verdicts": verdicts}, summary)
    elif not batch and text is not None and names:
        assessment = _assess(text, list(names))
        findings = assessment.findings
        record = {
            "verdict": assessment.verdict,
            "verdicts": assessment.verdicts,
            "findings": [finding.as_json() for finding in findings],
        }
        emit(as_json, record, "\n".join([str(assessment.verdict), *map(_describe, findings)]))
    else:
        raise click.UsageError("Give either --condition and an ingredient text, or --batch FILE.")


def _assess(text: str, names: list[str]) -> Assessment:
    needs = Needs(parse_conditions(names))
    for flaw, _ in read(text).flaws:
        if flaw in (Flaw.TOO_LONG, Flaw.TOO_DEEP):
            raise Refusal(flaw.name.lower(), flaw.value)
    return assess(Evidence(text), needs)


def _assess_lines(batch: TextIO) -> Iterator[Assessment]:
    try:
        for number, line in enumerate(batch, 1):
            try:
                if line.strip():
                    yield _assess(*_request(line))
            except Refusal as refusal:
                raise Refusal(refusal.error, f"In the batch, line {number}: {refusal}") from None
    except UnicodeDecodeError:
        raise Refusal("bad_batch", "The batch is not UTF-8 text. Save it as UTF-8.") from None


def _request(line: str) -> tuple[str, list[str]]:
    try:
        request = json.loads(line)
    except (ValueError, RecursionError):
        raise Refusal("bad_batch", "This is not JSON. Put one JSON object on each line.") from None
    match request:
        case {"text": str() | None as text, "conditions": str(names)}:
            return text or "", names.split(",")
        case {"text": str() | None as text, "conditions": list(names)}:
            return text or "", [str(name) for name in names]
    raise Refusal("bad_batch", 'Each line needs "text", a string, and "conditions", a list.')


def _describe(finding: Finding) -> str:
    label = "note" if finding.verdict == "clear" else finding.verdict
    ingredient = f"{finding.ingredient}: " if finding.ingredient else ""
    return f"  {finding.condition}, {label}: {ingredient}{finding.reason}"
