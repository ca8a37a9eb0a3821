"""How far to trust a read, and what would make the next photo better.

Confidence starts from the share of words that look right. Any sign that part of the label is
missing then halves it, to well under the threshold, however sharp the rest is.
"""

import re

from app.labels import sight
from app.labels.ocr.lines import legibility
from app.labels.pixels import Pixels
from app.labels.read import CONFIDENT
from app.labels.text import wording
from app.labels.text.label import Label
from app.labels.text.lists import is_food, reads_like_a_list
from app.labels.text.misreads import (
    FAIRLY_SURE,
    SURE,
    allergens_nearly_named,
    has_lost_word,
    is_known,
    misread_share,
)
from app.labels.text.passage import Passage, Token
from app.labels.text.sentences import Kind, Sentence, has_full_stop

MOVE_CLOSER = "Some words are hard to read. Move closer, hold still and flatten the pack."
WHOLE_LIST = "The list may be cut off. Include the whole list, its heading and the lines under it."
GLARE = "Part of the label is hidden. Tilt the pack to avoid the glare, and keep fingers clear."
NOT_FOOD = "This does not read like a food’s ingredients in a language that we know."

INCOMPLETE = 0.5


def judge(label: Label, pixels: Pixels) -> tuple[float, tuple[str, ...]]:
    """The confidence, and the advice if it is too low."""
    spelling = round(max(0.0, 1 - 2 * misread_share(label.listed, label.vocabulary)), 3)
    advice = [advice for check, advice in CHECKS if check(label, pixels)]
    confidence = spelling * INCOMPLETE if advice else spelling
    if spelling < CONFIDENT:
        advice.append(MOVE_CLOSER)
    if NOT_FOOD in advice and WHOLE_LIST not in advice:
        advice = [NOT_FOOD]
    return round(confidence, 3), tuple(dict.fromkeys(advice))


def _has_no_heading(label: Label, _: Pixels) -> bool:
    return not label.chosen.has_heading


def _is_unfinished(label: Label, pixels: Pixels) -> bool:
    listed = label.listed
    unclosed = sum(map(listed.text.count, "([{")) - sum(map(listed.text.count, ")]}"))
    if has_full_stop(listed):
        return abs(unclosed) > 2  # Brackets are thin, and one or two may simply be misread.
    taken = {token for each in (label.chosen, *label.others) for token in each.passage.tokens}
    loose = (s for column in label.page for s in column if taken.isdisjoint(s.passage.tokens))
    return (
        unclosed > 0
        or sight.stops_mid_flow(listed)
        or _trails_off(listed, pixels)
        or any(_might_be_the_rest(sentence, label) for sentence in loose)
    )


def _might_be_the_rest(sentence: Sentence, label: Label) -> bool:
    passage = sentence.passage
    return reads_like_a_list(sentence, label.vocabulary, 1 if has_full_stop(passage) else 3)


def _goes_on_elsewhere(label: Label, _: Pixels) -> bool:
    return label.listed.text.endswith("...") or bool(wording.ELSEWHERE.search(label.all_print))


def _has_unfinished_warning(label: Label, pixels: Pixels) -> bool:
    return any(_trails_off(passage, pixels) for passage in label.warnings)


def _trails_off(passage: Passage, pixels: Pixels) -> bool:
    """With no full stop, a passage is whole only if we can see that nothing follows it."""
    if has_full_stop(passage):
        return False
    is_last = passage.last == len(passage.column)
    is_open = any(cue.search(passage.folded) for cue in (wording.CARRIES_ON, wording.AWAITS_A_VERB))
    return is_open or (is_last and sight.is_at_bottom(pixels, passage.rows[-1]))


def _is_cut_at_a_side(label: Label, pixels: Pixels) -> bool:
    """A tight crop is fine, but not print that runs out of the frame or round a bottle."""

    def is_fragment(token: Token, side: int) -> bool:
        if len(token.words) > 1 or (side and token.text.endswith((",", ".", "-", ";", ")"))):
            return False
        is_one_letter = len(token.text) == 1 and token.text.isalpha()
        return is_one_letter or not is_known(token.text, label.vocabulary)

    def is_cut(passage: Passage, side: int) -> bool:
        rows = passage.rows
        ends = {
            t.row: t for t in passage.tokens[:: 1 if side else -1] if t.row.words[side] in t.words
        }
        broken = {row for row, token in ends.items() if is_fragment(token, side)}
        at_edge = {row for row in rows if sight.leaves_frame(pixels, row, side, 0.7)}
        touching = {row for row in at_edge if sight.leaves_frame(pixels, row, side, 0.1)}
        return (
            len(touching) >= len(rows) / 3
            or len(broken & at_edge) >= max(1, len(at_edge) / 3)
            or len(broken) >= max(3, 0.6 * len(rows))
        )

    return any(is_cut(passage, side) for passage in label.passages for side in (0, -1))


def _is_partly_hidden(label: Label, pixels: Pixels) -> bool:
    return any(
        sight.has_gap(passage)
        or sight.has_hole(passage)
        or sight.is_glared(pixels, passage, rows_below=2.5 if passage is label.listed else 1)
        for passage in label.passages
    )


def _has_garbled_warning(label: Label, _: Pixels) -> bool:
    """A word of a warning that cannot be made out may be the allergen."""
    bare = (
        statement.passage
        for statement in label.statements
        if statement.kind is Kind.MAY_CONTAIN and not has_full_stop(statement.passage)
    )
    return any(has_lost_word(passage, label.vocabulary) for passage in label.warnings) or any(
        len(passage.tokens) < 5 and not label.vocabulary.allergens(passage.text) for passage in bare
    )


def _may_hide_an_allergen(label: Label, _: Pixels) -> bool:
    named = frozenset[str]().union(*(label.vocabulary.allergens(p.text) for p in label.passages))
    # An unknown word in the list never gives a clear verdict. The danger is a known one.
    tokens = [
        token
        for token in label.listed.tokens
        if token.score < SURE and is_known(token.text, label.vocabulary)
    ]
    tokens += (token for warning in label.warnings for token in warning.tokens)
    # With no full stop, the next few words may be the rest of a passage.
    rests = (p.between(p.last, p.last + 4) for p in label.passages if not has_full_stop(p))
    tokens += (token for rest in rests for token in rest.tokens if token.score < SURE)
    return bool(allergens_nearly_named(tokens, label.vocabulary) - named)


def _has_unread_rows(label: Label, _: Pixels) -> bool:
    size = label.listed.rows[-1].height
    return any(
        row.legibility < FAIRLY_SURE and row.width > 4 * size and 0.6 < row.height / size < 1.6
        for row in label.watched_rows
    )


def _has_stray_print(label: Label, pixels: Pixels) -> bool:
    rows = {token.row for column in label.page for token in column[0].passage.column}
    legible = {row for row in rows if row.legibility}
    return any(
        sight.has_strays(passage, legible - {token.row for token in passage.column})
        or sight.has_missed_line(pixels, passage, rows)
        for passage in label.passages
    )


def _has_loose_end(label: Label, _: Pixels) -> bool:
    """Whether a food stands alone just beyond a row, and so is probably the end of it."""
    alone = (column[0].passage.between(0, column[-1].passage.last) for column in label.page)
    foods = [p.rows[0] for p in alone if len(p.rows) == 1 and is_food(p, label.vocabulary)]
    return any(
        food.forward == row.forward
        and abs(row.drop(food)) < row.height / 2
        and -2 * row.height < row.overlap(food) < row.height
        for food in foods
        for passage in label.passages
        for row in passage.rows
    )


def _is_not_food(label: Label, _: Pixels) -> bool:
    listed, said = label.listed, label.all_print
    signs = {re.sub(r"\d", "", sign[0]) for sign in wording.NOT_FOOD.finditer(said)}
    is_foreign = label.vocabulary.recognised_share(listed.text) < 0.45
    return (
        len(signs) > 1
        or bool(wording.NOT_FOOD.search(listed.folded) or wording.NOT_FOR_PEOPLE.search(said))
        or (is_foreign and legibility(listed.words) > SURE)
    )


CHECKS = (
    (_has_no_heading, WHOLE_LIST),
    (_is_unfinished, WHOLE_LIST),
    (_goes_on_elsewhere, WHOLE_LIST),
    (_has_unfinished_warning, WHOLE_LIST),
    (_is_cut_at_a_side, WHOLE_LIST),
    (_is_partly_hidden, GLARE),
    (_has_garbled_warning, MOVE_CLOSER),
    (_may_hide_an_allergen, MOVE_CLOSER),
    (_has_unread_rows, MOVE_CLOSER),
    (_has_stray_print, MOVE_CLOSER),
    (_has_loose_end, MOVE_CLOSER),
    (_is_not_food, NOT_FOOD),
)
