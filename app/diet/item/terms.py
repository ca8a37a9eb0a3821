"""From words to terms: the longest names that the vocabulary holds, each in its right sense."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from operator import or_

from app.diet.findings import Span
from app.diet.item.misreads import LONGEST_WORD
from app.diet.item.spelling import NUMBER, base_form
from app.diet.item.words import Word
from app.diet.vocabulary.index import Entry, Vocabulary, vocabulary
from app.diet.vocabulary.meanings import ANY_LANGUAGE, Kind, Meaning

_A_NUMBER = [Entry("", Meaning(Kind.LETTER), ANY_LANGUAGE, 1)]
UNKNOWN = Meaning(Kind.DESCRIPTOR)


@dataclass(slots=True)
class Term:
    key: str
    food: str
    meaning: Meaning
    languages: int
    span: Span


def find_terms(words: list[Word], list_languages: int) -> tuple[list[Term], int, bool]:
    """With the languages that they could all be in, and whether the list's would settle a sense."""
    known = vocabulary()
    terms = []
    unsettled = {}
    shared = ANY_LANGUAGE
    at = 0
    while at < len(words):
        key, entries, last = _longest(known, words, at)
        span = words[at][1], words[last][2]
        at = last + 1
        if not entries:
            terms.append(Term(key, "", UNKNOWN, 0, span))
            continue
        first = entries[0]
        languages = first.languages
        if len(entries) > 1:
            unsettled[len(terms)] = entries
            languages = reduce(or_, [entry.languages for entry in entries])
        shared &= languages
        terms.append(Term(key, first.food, first.meaning, languages, span))
    if not unsettled:
        return terms, shared, False

    # "Rape" is a monkfish in Spanish and grated in French. The words around it decide, unless
    # that leaves no food at all; where nothing decides, it is all that it could be.
    settled = _settle(terms, unsettled, shared & list_languages or shared or ANY_LANGUAGE)
    if len(terms) < 3 and all(Kind.STAPLE < term.meaning.kind < Kind.PROSE for term in settled):
        settled = _settle(terms, unsettled, ANY_LANGUAGE)
    return settled, shared, shared.bit_count() != 1


def _longest(known: Vocabulary, words: list[Word], first: int) -> tuple[str, Sequence[Entry], int]:
    """The longest name that starts at this word: its key, its entries and its last word."""
    key = words[first][0]
    best = key, known.entries.get(key) or _alone(key), first
    printed = 1
    for at in range(first + 1, len(words)):
        key += words[at][0]
        place = bisect_left(known.keys, key)
        if place == len(known.keys) or not known.keys[place].startswith(key):
            break
        printed += words[at][1] != words[at - 1][1]
        entries = known.entries.get(key, ())
        if as_written := [entry for entry in entries if printed <= entry.length]:
            best = key, as_written, at
        elif entries and (mended := _mended(known, entries, words[first : at + 1])):
            best = key, mended, at
    return best


def _mended(known: Vocabulary, entries: Sequence[Entry], pieces: list[Word]) -> Sequence[Entry]:
    """Closing a gap may find an allergen ("pea nut") but never hides one ("butter nut")."""
    whole = [entry for entry in entries if entry.meaning.allergens]
    if not whole or sum(len(stem) for stem, _, _ in pieces) < 3:
        return []
    return whole + [
        entry
        for stem, _, _ in pieces
        for entry in known.entries.get(stem, ())
        if entry.meaning.nameable and entry.meaning.allergens - whole[0].meaning.allergens
    ]


def _alone(stem: str) -> Sequence[Entry]:
    """The entries for a word that the files only have as part of longer names."""
    if stem == NUMBER or stem.isdecimal():
        return _A_NUMBER
    base = base_form(stem) if len(stem) <= LONGEST_WORD else None
    return vocabulary().entries[base] if base else []


def _settle(terms: list[Term], unsettled: dict[int, Sequence[Entry]], likely: int) -> list[Term]:
    terms = terms.copy()
    for at, entries in unsettled.items():
        term = terms[at]
        senses = [entry for entry in entries if entry.languages & likely] or entries
        food = ",".join([entry.food for entry in senses])
        meaning = _merge(frozenset([entry.meaning for entry in senses]))
        terms[at] = Term(
            term.key, food, meaning, term.languages & likely or term.languages, term.span
        )
    return terms


@lru_cache(maxsize=4096)
def _merge(meanings: frozenset[Meaning]) -> Meaning:
    """One meaning that holds every trait of these."""
    if len(meanings) == 1:
        return next(iter(meanings))
    assumed = [each.unless_from for each in meanings if each.made_with or each.usually]
    return Meaning(
        kind=min(each.kind for each in meanings),
        has=reduce(or_, (each.has for each in meanings)),
        made_with=reduce(or_, (each.made_with for each in meanings)),
        usually=reduce(or_, (each.usually for each in meanings)),
        unless_from=frozenset.intersection(*assumed) if assumed else frozenset(),
        claim=reduce(or_, (each.claim for each in meanings)),
        nameable=any(each.nameable for each in meanings),
        leads_on=any(each.leads_on for each in meanings),
    )
