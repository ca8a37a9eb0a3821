"""Finding each ingredient list on a pack, and where it ends."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from app.labels.read import Vocabulary
from app.labels.text import wording
from app.labels.text.passage import LETTERS, Passage
from app.labels.text.sentences import Kind, Page, Sentence, has_full_stop

_COMMA = re.compile(r"[,;](?!\d)")
_TABLE_CELL = re.compile(r"\d ?(m?g|mcg|kj|kcal)\b")
_NUTRIENTS = re.compile(r"source|calor|k[jc]|per 100|carbohyd|total fat|saturate")


@dataclass(frozen=True, eq=False)
class IngredientList:
    """`after` is the rest of its column, and `food` about how many of its letters name foods.

    `language` is empty unless the heading is in one of our six.
    """

    passage: Passage
    after: Sequence[Sentence]
    language: str
    has_heading: bool
    food: float


def find_lists(page: Page, vocabulary: Vocabulary) -> list[IngredientList]:
    """Every list under a heading or, if there is none, whatever reads like part of one."""
    places = [(column, at) for column in page for at in range(len(column))]
    headed = [_list_from(c, at, vocabulary) for c, at in places if c[at].kind is Kind.LIST]
    lists = [found for found in headed if LETTERS.search(found.passage.text)]
    if any(vocabulary.recognised_share(found.passage.text) > 0.2 for found in lists):
        return lists
    loose = [(c, at) for c, at in places if reads_like_a_list(c[at], vocabulary)]
    return lists + [_list_from(column, at, vocabulary) for column, at in loose]


def reads_like_a_list(sentence: Sentence, vocabulary: Vocabulary, commas: int = 3) -> bool:
    passage = sentence.passage
    return (
        sentence.kind is Kind.PLAIN
        and passage.text.count(",") >= commas
        and is_food(passage, vocabulary)
        and not _NUTRIENTS.search(passage.folded)
    )


def _list_from(column: Sequence[Sentence], at: int, vocabulary: Vocabulary) -> IngredientList:
    start, end = column[at], at + 1
    passage = start.passage.between(_first_food(start, vocabulary), start.passage.last)
    while end < len(column) and _carries_on(passage, column[end : end + 2], vocabulary):
        passage = passage.between(passage.first, column[end].passage.last)
        end += 1
    languages = wording.HEADINGS.get(start.heading, ("",))
    words = LETTERS.findall(passage.folded)
    language = max(
        languages, key=lambda code: sum(map(words.count, wording.SMALL_WORDS.get(code, "").split()))
    )
    food = len(passage.text) * vocabulary.recognised_share(passage.text)
    return IngredientList(passage, column[end:], language, _is_a_heading(start), food)


def _first_food(start: Sentence, vocabulary: Vocabulary) -> int:
    """Where a list begins: before the colon, in "Ingredients Milk chocolate: sugar"."""
    if title := start.title:
        if vocabulary.allergens(title.tokens[0].text):
            return title.first
        rest = title.between(title.first + 1, title.last)
        if vocabulary.allergens(rest.text):
            return rest.first
    return start.passage.first


def _is_a_heading(start: Sentence) -> bool:
    """A slogan or a recipe may say "ingredients:" too."""
    if not (title := start.title):
        return False
    is_boast = wording.BOAST.search(title.between(max(0, title.first - 1), title.last).text)
    return not is_boast and len(wording.KITCHEN_MEASURE.findall(start.passage.folded)) < 2


def _carries_on(so_far: Passage, coming: Sequence[Sentence], vocabulary: Vocabulary) -> bool:
    """A list may have several sentences, and a comma may be read as a full stop."""
    sentence, *later = coming
    passage = sentence.passage
    if sentence.kind is Kind.LIST or wording.FOOTNOTE.match(passage.text):
        return False
    cues = (wording.MAY_CONTAIN, wording.CONTAINS, wording.OTHER_SECTION)
    first_cue = min((at for cue in cues for at in passage.find(cue)), default=passage.last)
    opening = passage.between(passage.first, first_cue)
    commas = len(_COMMA.findall(opening.text))
    if sentence.kind is not Kind.PLAIN and not commas:
        return False
    if not so_far.text:
        return True
    is_set_apart = so_far.rows[-1].drop(passage.rows[0]) > 1.9 * so_far.rows[-1].height
    if not has_full_stop(so_far):
        if so_far.text.count("(") > so_far.text.count(")") and not is_set_apart:
            return True
    elif sentence.kind is Kind.FREE_FROM and commas < 4:
        return False
    elif any(each.kind is Kind.LIST for each in later) and commas < 2:
        return False  # The food's name, in the language of the next list.
    if is_set_apart:
        return bool(commas) and is_food(opening, vocabulary)
    return bool(
        is_food(opening, vocabulary)
        or (commas and vocabulary.recognised_share(_COMMA.split(opening.text)[0]) == 1)
        or (commas > 1 and vocabulary.recognised_share(opening.text) > 0.35)
        or (len(passage.tokens) < 6 and any(reads_like_a_list(s, vocabulary) for s in later))
    )


def is_food(passage: Passage, vocabulary: Vocabulary) -> bool:
    is_table = len(_TABLE_CELL.findall(passage.folded)) > 1 + passage.text.count(", ")
    needed = 0.6 if "," in passage.text else 0.85
    return not is_table and vocabulary.recognised_share(passage.text) >= needed
