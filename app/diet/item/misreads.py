"""The allergens that a word could be a misread of."""

from functools import cache, lru_cache

from app.diet.vocabulary.folding import singular
from app.diet.vocabulary.index import Entry, vocabulary

LONGEST_WORD = 60

Allergen = tuple[str, Entry]
_Half = tuple[int, str]  # a name's length, negative for its second half, and the letters


def one_letter_away(word: str) -> list[Allergen]:
    """The one-word allergens that differ from this by a letter changed, lost or gained."""
    allergens, by_half = _index()
    stem = singular(word)
    names = {
        name
        for spelling in {word, stem}
        for length in range(len(spelling) - 1, len(spelling) + 2)
        for half in _halves(spelling, length)
        for name in by_half.get(half, ())
        if name != stem and _is_near(spelling, name)
    }
    return [(name, allergens[name]) for name in sorted(names)]


def resembled(word: str) -> list[Allergen]:
    """The allergens to warn of for an unknown word: those it is near, begins or ends with."""
    return _resembled(word) if 2 < len(word) <= LONGEST_WORD else []


@lru_cache(maxsize=4096)
def _resembled(word: str) -> list[Allergen]:
    allergens, _ = _index()
    ends = [word[:at] for at in range(4, len(word))] + [word[at:] for at in range(1, len(word) - 3)]
    found = one_letter_away(word) + [(name, allergens[name]) for name in ends if name in allergens]
    # Nearly every short word is one letter from some fish, so only the common names count.
    return [
        (name, entry)
        for name, entry in found
        if min(len(word), len(name)) > 5 or (entry.meaning.nameable and len(name) > 2)
    ]


@lru_cache(maxsize=4096)
def could_be_allergen(word: str) -> bool:
    """Whether a real word could be a common allergen misread, as "mild" could be "milk"."""
    return len(word) > 2 and any(
        entry.meaning.nameable and (len(name) == len(word) or len(name) > len(word) > 3)
        for name, entry in one_letter_away(word)
    )


def hides_allergen(word: str, stems: tuple[str, ...]) -> bool:
    """As "Weinen" could be wines, but is more likely to be "Weizen"."""
    if not (near := one_letter_away(word)):
        return False
    found = {condition for each in vocabulary().meanings(stems) for condition in each.allergens}
    return any(not entry.meaning.allergens <= found for _, entry in near)


@cache
def _index() -> tuple[dict[str, Entry], dict[_Half, list[str]]]:
    """One-word allergens, and their names by each half: one wrong letter leaves a half whole."""
    allergens = {
        key: entry
        for key, entries in vocabulary().entries.items()
        for entry in reversed(entries)
        if entry.meaning.allergens and entry.length == 1 and key.isalpha()
    }
    by_half: dict[_Half, list[str]] = {}
    for name in allergens:
        for half in _halves(name, len(name)):
            by_half.setdefault(half, []).append(name)
    return allergens, by_half


def _halves(word: str, length: int) -> tuple[_Half, _Half]:
    """As much of the word's start, and of its end, as is half of a name of this length."""
    middle = length // 2
    return (length, word[:middle]), (-length, word[middle - length :])


def _is_near(word: str, name: str) -> bool:
    rest = max(len(word), len(name)) - shared_start(word, name) - 1
    return rest <= 0 or word[-rest:] == name[-rest:]


def shared_start(word: str, name: str) -> int:
    """How many letters they have in common before they differ."""
    count = 0
    for ours, theirs in zip(word, name, strict=False):
        if ours != theirs:
            break
        count += 1
    return count
