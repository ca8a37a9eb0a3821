"""From words to terms: the longest names that the vocabulary holds, each in its right sense."""

from bisect import bisect_left
from functools import lru_cache, reduce
from operator import or_
from typing import NamedTuple

from app.diet.spelling import NUMBER, Word, uninflected
from app.diet.vocabulary import ANY_LANGUAGE, Entry, Kind, Meaning, vocabulary

_A_NUMBER = [Entry("", Meaning(Kind.LETTER), ANY_LANGUAGE, 1)]
UNKNOWN = Meaning(Kind.DESCRIPTOR)


class Term(NamedTuple):
    key: str
    food: str
    meaning: Meaning
    languages: int
    start: int
    end: int


class Terms(NamedTuple):
    terms: list[Term]
    languages: int  # those that all the terms could be in
    ambiguous: bool  # whether the language of the list around them would settle a sense


def find_terms(words: list[Word], list_languages: int) -> Terms:
    found = []
    shared = ANY_LANGUAGE
    at = 0
    while at < len(words):
        key, entries, after = _longest(words, at)
        languages = 0
        for entry in entries:
            languages |= entry.languages
        shared &= languages or ANY_LANGUAGE
        found.append((key, entries, languages, words[at].start, words[after - 1].end))
        at = after

    # "Rape" is a monkfish in Spanish and grated in French. The words around it decide, unless
    # that leaves no food at all; where nothing decides, it is all that it could be.
    likely = shared & list_languages or shared or ANY_LANGUAGE
    terms = [_term(*each, likely) for each in found]
    if len(terms) < 3 and all(Kind.STAPLE < term.meaning.kind < Kind.PROSE for term in terms):
        terms = [_term(*each, ANY_LANGUAGE) for each in found]
    ambiguous = shared.bit_count() != 1 and any(
        entry.meaning is not entries[0].meaning for _, entries, *_ in found for entry in entries
    )
    return Terms(terms, shared, ambiguous)


def _longest(words: list[Word], first: int) -> tuple[str, list[Entry], int]:
    """The longest name that starts at this word: its key, its entries and the word after it."""
    known = vocabulary()
    key = words[first].stem
    best = key, known.entries.get(key) or _alone(key), first + 1
    printed = 1
    for at in range(first + 1, len(words)):
        key += words[at].stem
        printed += words[at].start != words[at - 1].start
        place = bisect_left(known.keys, key)
        if place == len(known.keys) or not known.keys[place].startswith(key):
            break
        # Closing a gap may find an allergen ("pea nut") but never hides one ("butter nut").
        entries = [
            entry
            for entry in known.entries.get(key, ())
            if printed <= entry.length or (entry.meaning.allergen and len(key) > 2)
        ]
        if entries:
            best = key, entries, at + 1
    return best


def _alone(stem: str) -> list[Entry]:
    """The entries for a word that the files only have as part of longer names."""
    if stem == NUMBER or stem.isdecimal():
        return _A_NUMBER
    base = uninflected(stem)
    return vocabulary().entries[base] if base else []


def _term(key: str, entries: list[Entry], known_in: int, start: int, end: int, likely: int) -> Term:
    if not entries:
        return Term(key, "", UNKNOWN, 0, start, end)
    if len(entries) == 1:
        return Term(key, entries[0].food, entries[0].meaning, known_in, start, end)
    senses = [entry for entry in entries if entry.languages & likely] or entries
    food = ",".join(dict.fromkeys(entry.food for entry in senses))
    meaning = _merge(frozenset(entry.meaning for entry in senses))
    return Term(key, food, meaning, known_in & likely or known_in, start, end)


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
        allergen=any(each.allergen for each in meanings),
        conditions=reduce(or_, (each.conditions for each in meanings)),
    )
