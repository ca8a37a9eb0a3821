"""The allergens that a word could be a misread of."""

from collections.abc import Iterator
from functools import cache, lru_cache

from app.diet.vocabulary import Entry, singular, vocabulary

LONGEST_WORD = 60

Allergen = tuple[str, Entry]


def one_letter_away(word: str) -> list[Allergen]:
    """The one-word allergens that differ from this by a letter changed, lost or gained."""
    allergens, shortened = _index()
    names: list[str] = []
    for spelling in {word, singular(word)}:
        names += shortened.get(spelling, ())
        for at, shorter in _less_one_letter(spelling):
            names += shortened.get(f"{shorter}{at}", ())
            names += [shorter] if shorter in allergens else []
    return [(name, allergens[name]) for name in sorted(set(names)) if name != singular(word)]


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


@cache
def _index() -> tuple[dict[str, Entry], dict[str, list[str]]]:
    """One-word allergens; and each less one letter, with and without that letter's place."""
    allergens = {
        key: entry
        for key, entries in vocabulary().entries.items()
        for entry in reversed(entries)
        if entry.meaning.allergens and entry.length == 1 and key.isalpha()
    }
    shortened: dict[str, list[str]] = {}
    for key in allergens:
        for at, shorter in _less_one_letter(key):
            shortened.setdefault(shorter, []).append(key)
            shortened.setdefault(f"{shorter}{at}", []).append(key)
    return allergens, shortened


def _less_one_letter(word: str) -> Iterator[tuple[int, str]]:
    return ((at, word[:at] + word[at + 1 :]) for at in range(len(word)))
