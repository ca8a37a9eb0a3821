"""The steps from a photo to a read, which are the same for both engines."""

from collections.abc import Sequence
from contextlib import suppress

from app.core.errors import Refusal
from app.labels.doubts import judge
from app.labels.ocr.detection import find_again
from app.labels.ocr.lines import Engine, Line, legibility, worth
from app.labels.ocr.skim import better, skim_photo
from app.labels.pixels import Pixels
from app.labels.read import Read, Vocabulary
from app.labels.sight import clipped_strips
from app.labels.text.label import Label, find_labels
from app.labels.text.layout import columns
from app.labels.text.misreads import is_known
from app.labels.text.passage import as_passage
from app.labels.text.sentences import Kind, sentences

NO_LIST = (
    "We found no ingredient list. Photograph the part of the pack headed “Ingredients”, "
    "close up and in good light."
)
MOST_LISTS = 8
NEARLY_PERFECT = 0.97


def read_label(pixels: Pixels, engine: Engine, vocabulary: Vocabulary) -> Read:
    lines = skim_photo(pixels, engine)
    label, read = _interpret(pixels, lines, vocabulary)
    if studied := _study(pixels, engine, lines, label):
        lines = [studied.get(line, line) for line in lines]
        label, read = _interpret(pixels, lines, vocabulary)
    if read.confidence < NEARLY_PERFECT and (redone := _look_closer(pixels, engine, lines, label)):
        with suppress(Refusal):
            _, second = _interpret(pixels, redone, vocabulary)
            # The second look must not lose what the first one found.
            is_as_full = vocabulary.allergens(second.text) >= vocabulary.allergens(read.text)
            if is_as_full and second.confidence >= read.confidence:
                return second
    return read


def _interpret(pixels: Pixels, lines: Sequence[Line], vocabulary: Vocabulary) -> tuple[Label, Read]:
    """Of a pack's translations, the first that is confident, and English if it can be."""
    page = [sentences(as_passage(column, vocabulary)) for column in columns(lines)]
    labels = find_labels(page, vocabulary)
    if not labels:
        raise Refusal("no_ingredients", NO_LIST)
    tried = []
    for label in sorted(labels, key=lambda label: label.chosen.language != "en")[:MOST_LISTS]:
        tried.append((label, _as_read(label, pixels)))
        if tried[-1][1].confident:
            return tried[-1]
    return max(tried, key=lambda pair: pair[0].chosen.food * (1.5 if pair is tried[0] else 1))


def _study(pixels: Pixels, engine: Engine, lines: Sequence[Line], label: Label) -> dict[Line, Line]:
    """Careful reads of the doubtful lines in the label and just under its list."""
    is_fluent = engine.skims_well(label.chosen.language)
    rows = [row for passage in label.passages for row in passage.rows]
    rows += (row for row in label.watched_rows if row.legibility < 0.8 or not is_fluent)
    doubtful = {
        word.strip
        for row in rows
        for word in row.words
        if not is_fluent or word.score < (0.6 if is_known(word.text, label.vocabulary) else 0.95)
    }
    longer = clipped_strips(pixels, label.listed.rows)
    for warning in label.warnings:
        longer |= clipped_strips(pixels, warning.rows)
    skimmed = [line for line in lines if line[0].strip in doubtful or line[0].strip in longer]
    strips = [longer.get(line[0].strip, line[0].strip) for line in skimmed]
    return {
        old: better(new, old) if is_fluent or legibility(new) < 0.7 else new
        for old, new in zip(skimmed, engine.study(pixels, strips, label.languages), strict=True)
    }


def _look_closer(pixels: Pixels, engine: Engine, lines: Sequence[Line], label: Label) -> list[Line]:
    """All the lines, with the list's found afresh, if that reads more."""
    rows = label.watched_rows
    strips = list(dict.fromkeys(word.strip for row in rows for word in row.words))
    everything = [line[0].strip for line in lines]
    new, replaced = find_again(pixels, engine, strips, everything, rows[0].forward)
    fresh = engine.study(pixels, new, label.languages)
    lost = sum(worth(line) for line in lines if line[0].strip in replaced)
    if sum(map(worth, fresh)) <= lost:
        return []
    return [line for line in lines if line[0].strip not in replaced] + fresh


def _as_read(label: Label, pixels: Pixels) -> Read:
    def said(*kinds: Kind) -> list[str]:
        return [each.passage.text for each in label.statements if each.kind in kinds]

    statements = said(Kind.CONTAINS, Kind.MAY_CONTAIN, Kind.FREE_FROM)
    return Read(
        _joined([label.listed.text, *said(Kind.LIST), *statements]),
        label.listed.text,
        _joined(said(Kind.CONTAINS)),
        _joined(said(Kind.MAY_CONTAIN)),
        *judge(label, pixels),
    )


def _joined(parts: Sequence[str]) -> str:
    """With a stop between parts, or "milk" and "Free from gluten" would say "milk free"."""
    return " ".join([*(part.removesuffix(".") + "." for part in parts[:-1]), *parts[-1:]])
