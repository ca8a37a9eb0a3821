"""From one word as it is printed to the words that the vocabulary holds.

Inflections and German or Dutch compounds are undone. A word must look or sound the same as the
name that it is taken for: we never pick the nearest name. No word is respelt or taken apart if it
could be a misread allergen.
"""

import re
from functools import lru_cache
from itertools import chain, product

from app.diet.inflections import uninflected
from app.diet.misreads import LONGEST_WORD, one_letter_away
from app.diet.vocabulary import (
    ANY_LANGUAGE,
    DE,
    NL,
    Entry,
    Kind,
    fold,
    singular,
    vocabulary,
)

NUMBER = "#"
Stems = tuple[str, ...]

_ADDITIVE = re.compile(r"(?:e|ins)?[\s-]*(\d{3,4})([a-z]{0,4})")
_WORD_AND_NUMBER = re.compile(r"\d*([a-z]{4,})\d*")

_LINKING_SOUNDS = ("", "s", "n", "e", "en", "es", "er")
_LINKING_WORDS = ("", "de", "di")
_LONGEST_PART = 24
_LOOK_ALIKES = {"l": "i", "i": "l", "1": "li", "rn": "m", "vv": "w"}
_LOOK_ALIKE = re.compile("|".join(_LOOK_ALIKES))
_SHORTEST_RESPELT = 6
_SHORTEST_DOUBLED = 7


def spell(printed: str) -> Stems | None:
    """The vocabulary's words for a printed word, or None if it has none."""
    return _spell(printed) if len(printed) <= LONGEST_WORD else None


@lru_cache(maxsize=50_000)
def _spell(printed: str) -> Stems | None:
    word = fold(printed)
    if listed := _listed(word):
        return listed
    if not word:
        return ()
    if word.isalpha():
        stems = _derived(word) or _without_umlauts(word) or _as_it_sounds(word)
    elif word.isdecimal() or _ADDITIVE.fullmatch(word):
        return _number(word)
    else:
        glued = _WORD_AND_NUMBER.fullmatch(word)
        stems = _spell(glued[1]) if glued else None
    stems = stems or _as_it_looks(word)
    if not stems and "_" in printed:
        stems = _between_underscores(printed)
    return stems if stems and not _hides_allergen(word, stems) else None


@lru_cache(maxsize=4096)
def base_form(stem: str) -> str | None:
    """For a word that the files have only as part of longer names, the name that it inflects."""
    base = uninflected(stem) if stem in vocabulary().words else None
    return base if base and not _hides_allergen(stem, (base,)) else None


def _listed(word: str) -> Stems | None:
    stem = singular(word)
    return (stem,) if stem in vocabulary().entries or stem in vocabulary().words else None


def _derived(word: str) -> Stems | None:
    if base := uninflected(singular(word)):
        return (base,)
    splits = [split for language in (DE, NL) if (split := _compound(word, language))]
    return min(splits, key=len) if splits else _run_together(word)


def _number(word: str) -> Stems | None:
    """Australian labels give an additive's number without the E."""
    if code := _ADDITIVE.fullmatch(word):
        for key in (f"e{code[1]}{code[2]}", f"e{code[1]}"):
            if key in vocabulary().entries:
                return (key,)
    return (NUMBER,) if word.isdecimal() else None


def _hides_allergen(word: str, stems: Stems) -> bool:
    """As "Weinen" could be wines, but is more likely to be "Weizen"."""
    if not (near := one_letter_away(word)):
        return False
    entries = (entry for stem in stems for entry in vocabulary().entries.get(stem, ()))
    found = {condition for entry in entries for condition in entry.meaning.allergens}
    return any(not entry.meaning.allergens <= found for _, entry in near)


def _without_umlauts(word: str) -> Stems | None:
    """For German umlauts that were written out, as in Nuesse."""
    plain = word.replace("ae", "a").replace("oe", "o").replace("ue", "u")
    stems = (_listed(plain) or _derived(plain)) if plain != word else None
    languages = [vocabulary().words.get(stem, 0) for stem in stems or ()]
    return stems if all(each & DE and each != ANY_LANGUAGE for each in languages) else None


def _as_it_looks(word: str) -> Stems | None:
    """In many typefaces I, l and 1 are one stroke, O is 0 and rn is m: "lodide", "T0MAT0"."""
    if len(word) < _SHORTEST_RESPELT:
        return None
    word = word.replace("0", "o")
    respelt = [
        word[: found.start()] + letter + word[found.end() :]
        for found in _LOOK_ALIKE.finditer(word)
        for letter in _LOOK_ALIKES[found[0]]
    ]
    known = (_listed(each) or _derived(each) for each in (word, *respelt[:6]) if each.isalpha())
    return next(filter(None, known), None)


def _as_it_sounds(word: str) -> Stems | None:
    """In a long name, a consonant is the same single or double: "lactobacilus"."""
    for at in range(1, len(word)) if len(word) >= _SHORTEST_DOUBLED else ():
        if word[at] in "bcdfglmnprstz":
            letters = "" if word[at] == word[at - 1] else word[at] * 2
            respelt = singular(word[:at] + letters + word[at + 1 :])
            if base := respelt if respelt in vocabulary().entries else uninflected(respelt):
                return (base,)
    return None


def _between_underscores(printed: str) -> Stems | None:
    """For "olio_di_oliva"."""
    pieces = [_spell(piece) for piece in printed.split("_") if piece]
    known = [piece for piece in pieces if piece]
    return tuple(chain(*known)) if len(known) == len(pieces) else None


def _compound(word: str, language: int) -> Stems | None:
    """The fewest words of German, or of Dutch, that make up this one."""
    joinable = vocabulary().joinable
    best: dict[int, Stems] = {0: ()}
    for start in range(len(word) - 1):
        if start not in best:
            continue
        for end in range(min(len(word), start + _LONGEST_PART), start + 1, -1):
            if joinable.get(word[start:end], 0) & language:
                parts = (*best[start], singular(word[start:end]))
                for sound in _LINKING_SOUNDS:
                    after = end + len(sound)
                    is_best = after not in best or len(parts) < len(best[after])
                    if is_best and word.startswith(sound, end):
                        is_misread = len(sound) > 1 and _hides_allergen(
                            word[start:after], parts[-1:]
                        )
                        if not is_misread:
                            best[after] = parts
    return best.get(len(word))


def _run_together(word: str) -> Stems | None:
    """Two words that lost their space. The first must be a food, since "redhorse" is a fish."""
    entries = vocabulary().entries
    for at in range(len(word) - 3, 2, -1):
        first = singular(word[:at])
        for entry in entries.get(first, ()):
            for link in _LINKING_WORDS if entry.meaning.kind <= Kind.STAPLE else ():
                rest = singular(word[at + len(link) :])
                if word.startswith(link, at) and len(rest) > 2 and _may_follow(entry, link, rest):
                    return (first, link, rest) if link else (first, rest)
    return _before_a_food(word)


def _before_a_food(word: str) -> Stems | None:
    """A joining word or a long adjective that has run into a food: "andsugar", "organicrice"."""
    entries = vocabulary().entries
    for at in range(2, len(word) - 3):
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
    for _, meaning, languages, _ in vocabulary().entries.get(word, ()):
        is_form = meaning.kind in (Kind.STAPLE, Kind.FORM)
        is_long = len(word) > 4 and (
            bool(link) or meaning.kind is Kind.DESCRIPTOR or meaning.is_food
        )
        if languages & first.languages and (is_form or is_long or meaning.nameable):
            return True
    return False
