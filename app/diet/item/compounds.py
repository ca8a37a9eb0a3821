"""One printed word that is several: a German or Dutch compound, or two that lost their space."""

from bisect import bisect_left
from collections import defaultdict
from functools import cache
from itertools import product

from app.diet.item.misreads import hides_allergen, shared_start
from app.diet.vocabulary.folding import singular
from app.diet.vocabulary.index import Entry, vocabulary
from app.diet.vocabulary.meanings import DE, NL, Kind

Stems = tuple[str, ...]

_LINKING_SOUNDS = ("", "s", "n", "e", "en", "es", "er")
_LINKING_WORDS = ("", "de", "di")
_SHORTEST_PART = 2


def take_apart(word: str) -> Stems | None:
    if parts := _parts_from(word, 0):
        splits = [split for language in (DE, NL) if (split := _compound(word, parts, language))]
        if splits:
            return min(splits, key=len)
    known_up_to = _longest_known_start(word)
    return _after_a_food(word, known_up_to) or _before_a_food(word, known_up_to)


def _parts_from(word: str, start: int) -> list[str]:
    """The joinable words that stand at this place, longest first."""
    joinable = vocabulary().joinable
    lengths = _lengths_by_start().get(word[start : start + 3], (_SHORTEST_PART,))
    ends = [start + length for length in lengths if start + length <= len(word)]
    return [part for end in ends if (part := word[start:end]) in joinable]


@cache
def _lengths_by_start() -> dict[str, list[int]]:
    """How long a joinable word could be, given its first three letters; longest first."""
    lengths: defaultdict[str, set[int]] = defaultdict(lambda: {_SHORTEST_PART})
    for word in vocabulary().joinable:
        lengths[word[:3]].add(max(len(word), _SHORTEST_PART))
    return {start: sorted(each, reverse=True) for start, each in lengths.items()}


def _compound(word: str, first_parts: list[str], language: int) -> Stems | None:
    """The fewest words of the language that make up this one."""
    joinable = vocabulary().joinable
    best: dict[int, Stems] = {0: ()}
    for start in range(len(word) - 1):
        if start not in best:
            continue
        for part in _parts_from(word, start) if start else first_parts:
            if not joinable[part] & language:
                continue
            end = start + len(part)
            stems = (*best[start], singular(part))
            for sound in _LINKING_SOUNDS:
                after = end + len(sound)
                if word.startswith(sound, end) and len(stems) < len(best.get(after, word)):
                    is_misread = len(sound) > 1 and hides_allergen(word[start:after], stems[-1:])
                    if not is_misread:
                        best[after] = stems
    return best.get(len(word))


def _longest_known_start(word: str) -> int:
    """How many of its letters are the start of some name."""
    keys = vocabulary().keys
    place = bisect_left(keys, word)
    return max(shared_start(word, keys[place - 1]), shared_start(word, keys[place % len(keys)]))


def _after_a_food(word: str, known_up_to: int) -> Stems | None:
    """A word that has run into the food before it. No other will do: "redhorse" is a fish."""
    entries = vocabulary().entries
    for at in range(min(len(word) - 3, known_up_to + len("s")), 2, -1):
        first = singular(word[:at])
        for entry in entries.get(first, ()):
            for link in _LINKING_WORDS if entry.meaning.kind <= Kind.STAPLE else ():
                if word.startswith(link, at):
                    rest = singular(word[at + len(link) :])
                    if len(rest) > 2 and _may_follow(entry, link, rest):
                        return (first, link, rest) if link else (first, rest)
    return None


def _before_a_food(word: str, known_up_to: int) -> Stems | None:
    """A joining word or a long adjective that has run into a food: "andsugar", "organicrice"."""
    entries = vocabulary().entries
    for at in range(2, min(len(word) - 3, known_up_to + 1)):
        if (first := word[:at]) not in entries:
            continue
        rest = singular(word[at:])
        for before, food in product(entries[first], entries.get(rest, ())):
            kind = before.meaning.kind
            leads = kind in (Kind.AND, Kind.OF) or (kind is Kind.DESCRIPTOR and at > 4)
            if leads and food.meaning.is_food and before.languages & food.languages:
                return first, rest
    return None


def _may_follow(first: Entry, link: str, word: str) -> bool:
    for entry in vocabulary().entries.get(word, ()):
        meaning = entry.meaning
        is_form = meaning.kind in (Kind.STAPLE, Kind.FORM)
        is_long = len(word) > 4 and (
            bool(link) or meaning.kind is Kind.DESCRIPTOR or meaning.is_food
        )
        if entry.languages & first.languages and (is_form or is_long or meaning.nameable):
            return True
    return False
