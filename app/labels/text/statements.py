"""Finding what else on a pack bears on a verdict: contains, may contain and free from."""

import re
from collections.abc import Sequence

from rapidfuzz import fuzz

from app.labels.ocr.lines import legibility
from app.labels.read import Vocabulary
from app.labels.text import wording
from app.labels.text.lists import IngredientList, is_food
from app.labels.text.misreads import allergens_nearly_named
from app.labels.text.passage import Passage, known_share
from app.labels.text.sentences import Kind, Page, Sentence

_ADVICE = re.compile(r"allerg|alerg|phenylal|fenilal|laxati|laxante|lassativ|abfuhr|laxerend|bold")
_WORD = re.compile(r"[^\W\d_]\w*")
_TITLED = re.compile(r"[^:,]{3,40}:.+,")


def find_statements(
    page: Page, chosen: IngredientList, others: Sequence[IngredientList], vocabulary: Vocabulary
) -> list[Sentence]:
    """What else bears on a verdict, wherever it is printed.

    Wording cannot be relied on, since it varies and is misread. So any sentence that names another
    allergen is kept too, unless it is plainly a serving suggestion.
    """
    listed = {token for each in (chosen, *others) for token in each.passage.tokens}
    named = vocabulary.allergens(chosen.passage.text)
    kept: list[Sentence] = []
    for column in page:
        statement: Sentence | None = None
        for sentence in column:
            previous, statement, passage = statement, None, sentence.passage
            if sentence.kind is Kind.LIST or listed.intersection(passage.tokens):
                continue
            is_near = sentence in chosen.after[:3] or _is_just_under(chosen.passage, passage)
            allergens = vocabulary.allergens(passage.text)
            if _is_statement(sentence, bool(allergens), is_near, vocabulary):
                statement = _from_its_cue(sentence, vocabulary)
            elif _is_a_part(sentence, vocabulary):
                kept.append(Sentence(Kind.LIST, passage))
            elif previous and _completes(previous, sentence, bool(allergens), vocabulary):
                kept.pop()
                whole = passage.between(previous.passage.first, passage.last)
                statement = Sentence(previous.kind, whole)
            elif allergens - named and (
                _might_warn(passage, len(allergens), is_near)
                or _tells_of(passage, allergens - named, vocabulary)
            ):
                statement = Sentence(Kind.MAY_CONTAIN, passage)
            if statement:
                kept.append(statement)
    # A variety pack has several lists, and a translation may name what the chosen list lost.
    named = named.union(*(vocabulary.allergens(each.passage.text) for each in kept))
    for other in others:
        allergens = vocabulary.allergens(other.passage.text)
        is_another_food = (
            other.language == chosen.language
            and other.passage.text.count(",") > 1
            and is_food(other.passage, vocabulary)
        )
        if allergens - named or is_another_food:
            kept.append(Sentence(Kind.LIST, other.passage))
            named |= allergens
    return list({sentence.passage.folded: sentence for sentence in kept}.values())


def _is_just_under(listed: Passage, passage: Passage) -> bool:
    last, row = listed.rows[-1], passage.rows[0]
    is_in_column = any(each.overlap(row) > row.width / 2 for each in listed.rows)
    return row.forward == last.forward and is_in_column and -0.5 < last.drop(row) / last.height < 5


def _is_statement(
    sentence: Sentence, names_allergen: bool, is_near: bool, vocabulary: Vocabulary
) -> bool:
    passage = sentence.passage
    match sentence.kind:
        case Kind.MAY_CONTAIN:
            # A warning whose allergens were misread is kept too, and counts against the read.
            return names_allergen or is_near or legibility(passage.words) > 0.6
        case Kind.CONTAINS:
            is_advice = _ADVICE.search(passage.folded) or wording.FREE_FROM.search(passage.folded)
            is_declaration = ":" in passage.text[:20] or len(passage.tokens) < 4
            is_misread = allergens_nearly_named(passage.tokens, vocabulary)
            return names_allergen or is_declaration or bool(is_advice or is_misread)
        case Kind.FREE_FROM:
            return len(passage.tokens) < 16
        case _:
            is_footnote = is_near and wording.FOOTNOTE.match(passage.text)
            return bool(is_footnote) and names_allergen


def _is_a_part(sentence: Sentence, vocabulary: Vocabulary) -> bool:
    """Whether this is a list under a title of its own, such as "Sauce sachet:"."""
    passage = sentence.passage
    return (
        sentence.kind is Kind.PLAIN
        and bool(_TITLED.match(passage.text))
        and is_food(passage, vocabulary)
        and not _is_a_suggestion(passage)
    )


def _completes(
    statement: Sentence, sentence: Sentence, names_allergen: bool, vocabulary: Vocabulary
) -> bool:
    if sentence.kind is not Kind.PLAIN or statement.kind is Kind.FREE_FROM:
        return False
    return (
        names_allergen
        and known_share(sentence.passage.text, vocabulary) > 0.6
        and len(sentence.passage.tokens) < 15
    )


def _might_warn(passage: Passage, allergens: int, is_near: bool) -> bool:
    is_dense = allergens >= 2 and len(passage.tokens) <= 3 * allergens
    return (
        is_dense
        or is_near
        or any(
            fuzz.partial_ratio(cue, passage.folded) >= 75
            for cue in wording.GARBLED_WARNINGS
            if len(passage.folded) > len(cue)
        )
    )


def _tells_of(passage: Passage, allergens: frozenset[str], vocabulary: Vocabulary) -> bool:
    # Words are tried apart too, for "milk solids". A bare number is no additive's number here.
    words = _WORD.findall(passage.text)
    is_named = allergens & vocabulary.allergens_by_name(", ".join([" ".join(words), *words]))
    return bool(is_named) and not _is_a_suggestion(passage)


def _is_a_suggestion(passage: Passage) -> bool:
    said = passage.folded
    return bool(wording.SUGGESTION.search(said)) and not wording.CAVEAT.search(said)


def _from_its_cue(sentence: Sentence, vocabulary: Vocabulary) -> Sentence:
    """Drop rows of something else, such as a table, that ran into a statement."""
    passage = sentence.passage
    if sentence.kind in (Kind.PLAIN, Kind.OTHER_SECTION):
        return Sentence(Kind.CONTAINS, passage)  # A footnote, such as "*from milk".
    cues = [at for cue in (wording.MAY_CONTAIN, wording.CONTAINS) for at in passage.find(cue)]
    before = passage.between(passage.first, min(cues, default=passage.first))
    is_other = wording.OTHER_SECTION.search(before.folded) and len(before.rows) > 2
    if is_other and not vocabulary.allergens(before.text):
        first = next(
            at
            for at in range(before.first, before.last + 1)
            if passage.column[at].row is passage.column[before.last].row
        )
        return Sentence(sentence.kind, passage.between(first, passage.last))
    return sentence
