"""Cutting a column into sentences, on packs that often print no full stops, and naming each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from app.labels.text import wording
from app.labels.text.passage import LETTERS, Passage, Token
from app.labels.text.wording import fold

_FULL_STOP = re.compile(r"[.!?][)\]\"'*]*$")
_LANGUAGE_TAG = re.compile(r"\W*[A-Z]{0,2}(\W+[A-Z]{1,2})*\W*")
_NOT_A_HEADING_BEFORE = re.compile(r"(in|en|are|is|from|of|you|that|listed|may|can)\b")


class Kind(Enum):
    LIST = auto()
    MAY_CONTAIN = auto()
    CONTAINS = auto()
    FREE_FROM = auto()
    OTHER_SECTION = auto()
    PLAIN = auto()


@dataclass(frozen=True, eq=False)
class Sentence:
    """The `passage` of a list starts after its heading, whose word is in `heading`.

    `title` is that word and any more up to the colon.
    """

    kind: Kind
    passage: Passage
    heading: str = ""
    title: Passage | None = None


Page = Sequence[Sequence[Sentence]]
"""The sentences of each column."""


def sentences(column: Passage) -> list[Sentence]:
    headings = dict(filter(None, (_heading_at(column, at) for at in range(column.last))))
    warnings = {*column.find(wording.MAY_CONTAIN), *column.find(wording.CONTAINS)}
    sections, claims = set(column.find(wording.OTHER_SECTION)), set(column.find(wording.FREE_FROM))
    advice = set(column.find(wording.ALLERGY_ADVICE))
    starts = [0]
    for at, (before, token) in enumerate(pairwise(column.column), start=1):
        in_list = starts[-1] in headings
        if in_list and at <= headings[starts[-1]][1]:
            continue
        if (
            at in headings
            or _ends_sentence(before)
            or (in_list and token.starts_row and at in sections | advice and _is_capital(token))
        ):
            starts.append(at)
        elif wording.CARRIES_ON.search(fold(before.text)) or token.text.startswith("("):
            continue
        elif {at, at + 1} & claims and not in_list and _undoes_a_claim(column, starts[-1], at):
            continue  # On its own, it would say the opposite of the pack.
        elif token.starts_row:
            # A logo at the start of a row is read as a stray letter or two.
            first = at + (len(token.text) < 3 and not token.text.istitle() and at + 1 < column.last)
            is_cued = {at, first} & (warnings | sections | claims)
            if (
                (is_cued and _is_capital(column.column[first]))
                or wording.FOOTNOTE.match(token.text)
                or _is_new_paragraph(column, at)
            ):
                starts.append(at)
        elif in_list and at in warnings and _is_capital(token):
            starts.append(at)

    found = []
    for first, last in pairwise([*starts, column.last]):
        if first in headings:
            word, after = headings[first]
            after = min(after, last)
            title = column.between(first, after)
            found.append(Sentence(Kind.LIST, column.between(after, last), word, title))
        else:
            passage = column.between(first, last)
            found.append(Sentence(_kind(passage), passage))
    return found


def has_full_stop(passage: Passage) -> bool:
    return bool(_FULL_STOP.search(passage.text))


def _kind(passage: Passage) -> Kind:
    if wording.MAY_CONTAIN.search(passage.folded):
        return Kind.MAY_CONTAIN
    if wording.CONTAINS.search(passage.folded):
        return Kind.CONTAINS
    if wording.FREE_FROM.search(passage.folded):
        return Kind.FREE_FROM
    opening = passage.between(passage.first, min(passage.first + 5, passage.last))
    return Kind.OTHER_SECTION if wording.OTHER_SECTION.search(opening.folded) else Kind.PLAIN


def _heading_at(column: Passage, at: int) -> tuple[int, tuple[str, int]] | None:
    """If a list's heading is this token: where, its word, and where the list itself starts."""
    token, following = column.column[at], column.column[at + 1 : at + 5]
    word = max(LETTERS.findall(fold(token.text)), key=len, default="")
    if len(word) < 6 or token.text.endswith(",") or wording.FOOTNOTE.match(token.text):
        return None
    known = [*wording.HEADINGS, *wording.FOREIGN_HEADINGS]
    match = process.extractOne(
        word, known, scorer=Levenshtein.distance, score_cutoff=len(word) // 5
    )
    if not match:
        return None
    before = column.column[at - 1].text if at else "."
    for count, later in enumerate([token, *following]):
        # As in "Ingredients / Ingrédients:" and "Ingredients of the filling:".
        if ":" in later.text and (not count or before[-1:] == "." or token.starts_row):
            return at, (match[0], at + count + 1)
        if later.text.endswith((",", ".")) or later.row is not token.row:
            break
    is_tagged = _LANGUAGE_TAG.fullmatch(before) and column.column[at - 1].starts_row
    stands_first = token.starts_row or _FULL_STOP.search(before) or is_tagged
    goes_on = following and not _NOT_A_HEADING_BEFORE.match(fold(following[0].text))
    ends_phrase = token.text.endswith(".") and (following and following[0].starts_row)
    is_named = wording.CARRIES_ON.search(fold(before))
    if stands_first and goes_on and _is_capital(token) and not ends_phrase and not is_named:
        return at, (match[0], at + 1)
    return None


def _ends_sentence(token: Token) -> bool:
    return bool(_FULL_STOP.search(token.text)) and not wording.ABBREVIATION.search(fold(token.text))


def _undoes_a_claim(column: Passage, start: int, at: int) -> bool:
    last_words = column.between(max(start, at - 5), at)
    return bool(wording.UNDOES_A_CLAIM.search(last_words.folded))


def _is_new_paragraph(column: Passage, at: int) -> bool:
    """Whether the row that starts here is set apart by its size, by space or by a short row."""
    lower = column.column[at].row
    *earlier, upper = column.between(0, at).rows[-2:]
    small, large = sorted((upper.height, lower.height))
    usual = min([1.4 * large, *(row.drop(upper) for row in earlier)])
    if large > 1.7 * small or upper.drop(lower) > max(1.45 * usual, 1.3 * large):
        return True
    unused = max(row.width for row in (*earlier, lower)) - upper.width
    is_short = unused > lower.ends[0] - lower.starts[0] + 2 * large
    return is_short and _is_capital(column.column[at])


def _is_capital(token: Token) -> bool:
    letters = LETTERS.search(token.text)
    return bool(letters and letters[0][0].isupper())
