"""What one item says: the words between two punctuation marks, without the list around them.

Labels repeat the same few thousand items, so each is read once and cached.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, pairwise, takewhile

from app.diet.findings import Span
from app.diet.item.mentions import OPENERS, Mention, Stance, find_mentions
from app.diet.item.misreads import could_be_allergen
from app.diet.item.negation import NEGATIONS, NO_DENIALS, Denials, find_denials
from app.diet.item.terms import UNKNOWN, Term, find_terms
from app.diet.item.words import Word, split_words
from app.diet.vocabulary.meanings import NOTHING, Kind, Meaning

# White space to everything else. It adds a caution, and so can never hide one.
MAYBE_COMMA = "\x1f"

_LONGEST_CACHED = 160
_LONGEST_NAME = 6  # terms; in a longer item we mark the term at fault and not the whole item
_PERCENT = re.compile(r"(?<![\d.,])(\d{1,3}(?:[.,]\d{1,4})?)[\s_*]*%")

_JOINS = frozenset({Kind.AND, Kind.OR})
_MARKERS = frozenset({*OPENERS, *NEGATIONS, Kind.NOT})
_NEEDS_MORE = _JOINS | {Kind.OF, Kind.CONTAINS, Kind.MINOR, Kind.WARNING}
_SPECIFIC = frozenset(kind for kind in Kind if kind < Kind.STAPLE)
_VAGUE = frozenset({Kind.FORM, Kind.DESCRIPTOR, Kind.ADDED, Kind.PROSE})
_BREAKS = _JOINS | _MARKERS
_SHARE_A_SOURCE = (Kind.DISH, Kind.STAPLE, Kind.FORM)
_ABSENT = (Stance.DENIED, Stance.MISREAD)


@dataclass(slots=True, eq=False)
class Item:
    terms: list[Term]
    kinds: frozenset[Kind]
    span: Span
    language: int  # 0 unless the item can only be in one
    ambiguous: bool
    denials: Denials
    mentions: list[Mention]
    triggers: list[Mention]  # the mentions to which some rule applies
    traits: frozenset[str] = NOTHING
    is_food: bool = False
    names_only: bool = False  # nothing but what warnings and claims name: "soya and egg"
    allergens_only: bool = True
    explains: frozenset[str] = NOTHING  # its rules that replace those of a name in its brackets
    unknown: tuple[Span, ...] = ()
    suspect: bool = False  # "mild powder": known words, no food, and one letter from an allergen
    dangling: bool = False  # ends on "and" or "may contain", or has "of" and no source
    opens: Stance | None = None
    claims: frozenset[str] = NOTHING
    plain: bool = False  # a recognised food that says nothing about its neighbours

    @property
    def words(self) -> str:
        return " ".join(term.key for term in self.terms)


def read_item(text: str, list_languages: int = 0) -> Item | None:
    """None if the text holds no word or number."""
    return (_cached if len(text) <= _LONGEST_CACHED else _read)(text, list_languages)


def percent_in(text: str) -> float | None:
    stated = _PERCENT.search(text)
    return float(stated[1].replace(",", ".")) if stated else None


def claims_from(denied: Iterable[Meaning], beside: frozenset[str]) -> frozenset[str]:
    """What denying these promises. All oats are "naturally gluten free", contaminated or not."""
    claims = NOTHING.union(*(meaning.claim for meaning in denied))
    return claims - {"gluten-free"} if "by-nature" in beside else claims


def _read(text: str, list_languages: int) -> Item | None:
    if not (words := split_words(text)):
        return None
    terms, languages, ambiguous = find_terms(words, list_languages)
    kinds = _shared(frozenset([term.meaning.kind for term in terms]))
    has_marker = not _MARKERS.isdisjoint(kinds)
    denials = find_denials(terms) if has_marker and not _is_hedged(text, terms) else NO_DENIALS

    span = terms[0].span[0], terms[-1].span[1]
    is_one_name = len(terms) <= _LONGEST_NAME and _JOINS.isdisjoint(kinds)
    is_one_name = is_one_name and not (has_marker and kinds & OPENERS.keys())
    mentions = find_mentions(terms, denials, span if is_one_name else None)
    triggers = [mention for mention in mentions if mention.meaning.conditions]
    language = languages if languages.bit_count() == 1 else 0
    item = Item(terms, kinds, span, language, ambiguous, denials, mentions, triggers)

    _add_foods(item)
    if MAYBE_COMMA in text:
        item.triggers += _run_together(text, words, item)
    if has_marker:
        _add_statements(item)
    item.suspect = not _VAGUE.isdisjoint(kinds) and _is_suspect(terms)
    item.dangling = _is_dangling(terms) or (Kind.OF in kinds and _has_lost_its_source(terms))
    item.plain = item.is_food and not (has_marker or item.unknown or item.suspect or item.dangling)
    return item


_cached = lru_cache(maxsize=30_000)(_read)


@lru_cache(maxsize=4096)
def _shared(kinds: frozenset[Kind]) -> frozenset[Kind]:
    """One copy for all the cached items that have these kinds."""
    return kinds


def _add_foods(item: Item) -> None:
    item.unknown = tuple([term.span for term in item.terms if term.meaning is UNKNOWN])
    nameable = not item.unknown
    # The milk in "butter (milk)" is the butter. That in "sauce with butter (milk)" may not be,
    # nor the wheat in "starch and dextrose (wheat)" the dextrose.
    sharers = _SHARE_A_SOURCE if item.kinds & _JOINS else (Kind.DISH,)
    is_shared = False
    for mention in item.mentions:
        meaning = mention.meaning
        if mention.stance in _ABSENT:
            continue
        if meaning.has:
            item.traits = item.traits | meaning.has if item.traits else meaning.has
        nameable = nameable and (meaning.nameable or not meaning.is_thing)
        if meaning.is_food:
            item.is_food = True
            item.allergens_only = item.allergens_only and bool(meaning.allergens)
            item.explains = NOTHING if is_shared else meaning.softens
        is_shared = is_shared or meaning.kind in sharers
    item.names_only = item.is_food and nameable


def _run_together(text: str, words: list[Word], item: Item) -> list[Mention]:
    """The allergens that there would be, were "rice milk" two foods."""
    plain = [each.meaning.allergens for each in item.triggers if not each.sourced]
    found = []
    for first, second in pairwise(words):
        if MAYBE_COMMA in text[first[2] : second[1]]:
            apart = [find_terms([word], 0)[0][0] for word in (first, second)]
            if all(term.meaning.is_food for term in apart):
                found += [term for term in apart if term.meaning.allergens.difference(*plain)]
    return [Mention(term.food, term.meaning, term.span, Stance.RUN_ON) for term in found]


def _add_statements(item: Item) -> None:
    for term in item.terms:
        item.opens = OPENERS.get(term.meaning.kind, item.opens)
    denied = [each.meaning for each in item.mentions if each.stance is Stance.DENIED]
    foods = sum(each.meaning.kind in _SPECIFIC for each in item.mentions if each.stance is None)
    # In "gluten free rice and oats" nothing says which the claim covers, so it covers neither.
    # "No added gluten" does not promise that there is none.
    if foods < 2 and Kind.ADDED not in item.kinds:
        item.claims = claims_from(denied, item.traits)


def _is_hedged(text: str, terms: list[Term]) -> bool:
    """As in "99% dairy free"."""
    return len(terms) == 3 and 90 <= (percent_in(text) or 0) < 100


def _is_suspect(terms: list[Term]) -> bool:
    """Whether a short run of words between "and"s names no food, but nearly names an allergen."""
    if not any(map(_is_near_miss, terms)):
        return False
    for _, group in groupby(terms, lambda term: term.meaning.kind in _BREAKS):
        run = list(group)
        kinds = [term.meaning.kind for term in run]
        is_bare = len(run) <= 3 and _SPECIFIC.isdisjoint(kinds) and kinds.count(Kind.PROSE) < 2
        if is_bare and any(map(_is_near_miss, run)):
            return True
    return False


def _is_near_miss(term: Term) -> bool:
    meaning = term.meaning
    return meaning.kind in _VAGUE and meaning is not UNKNOWN and could_be_allergen(term.key)


def _is_dangling(terms: list[Term]) -> bool:
    last = terms[-1].meaning
    if last.kind not in _NEEDS_MORE:  # "salt and others"
        follows_and = len(terms) > 1 and terms[-2].meaning.kind is Kind.AND
        return last.leads_on and follows_and and not last.is_thing
    # A lone letter is more often a vitamin's than the Italian or Spanish for "and".
    if len(terms[-1].key) > 1:
        return True
    return len(terms) > 1 and terms[-1].key != "d" and terms[-2].meaning.kind < Kind.ADDITIVE


def _has_lost_its_source(terms: list[Term]) -> bool:
    """As "amidon de transformé" has, when a read drops the "blé" that was printed in bold."""
    words = [term.meaning for term in terms]
    tail = list(takewhile(lambda word: not word.is_food, reversed(words)))[::-1]
    return any(a.kind is Kind.OF and "follows-source" in b.has for a, b in pairwise(tail))
