"""From one word as it is printed to the words that the vocabulary holds.

Inflections and German or Dutch compounds are undone. A word must look or sound the same as the
name that it is taken for: we never pick the nearest name. No word is respelt or taken apart if it
could be a misread allergen.
"""

import re
from functools import lru_cache
from itertools import chain

from app.diet.item.compounds import Stems, take_apart
from app.diet.item.inflections import uninflected
from app.diet.item.misreads import LONGEST_WORD, hides_allergen
from app.diet.vocabulary.folding import fold, singular
from app.diet.vocabulary.index import vocabulary
from app.diet.vocabulary.meanings import ANY_LANGUAGE, DE

NUMBER = "#"

_ADDITIVE = re.compile(r"(?:e|ins)?[\s-]*(\d{3,4})([a-z]{0,4})")
_WORD_AND_NUMBER = re.compile(r"\d*([a-z]{4,})\d*")

_LOOK_ALIKES = {"l": "i", "i": "l", "1": "li", "rn": "m", "vv": "w"}
_LOOK_ALIKE = re.compile("|".join(_LOOK_ALIKES))
_MOST_RESPELLINGS = 6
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
    return stems if stems and not hides_allergen(word, stems) else None


@lru_cache(maxsize=4096)
def base_form(stem: str) -> str | None:
    """For a word that the files have only as part of longer names, the name that it inflects."""
    base = uninflected(stem) if stem in vocabulary().words else None
    return base if base and not hides_allergen(stem, (base,)) else None


def _listed(word: str) -> Stems | None:
    stem = singular(word)
    return (stem,) if stem in vocabulary().entries or stem in vocabulary().words else None


def _derived(word: str) -> Stems | None:
    base = uninflected(singular(word))
    return (base,) if base else take_apart(word)


def _number(word: str) -> Stems | None:
    """Australian labels give an additive's number without the E."""
    if code := _ADDITIVE.fullmatch(word):
        for key in (f"e{code[1]}{code[2]}", f"e{code[1]}"):
            if key in vocabulary().entries:
                return (key,)
    return (NUMBER,) if word.isdecimal() else None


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
    lettered = word.replace("0", "o")
    respelt = [
        lettered[: found.start()] + letter + lettered[found.end() :]
        for found in _LOOK_ALIKE.finditer(lettered)
        for letter in _LOOK_ALIKES[found[0]]
    ]
    for each in (lettered, *respelt[:_MOST_RESPELLINGS]):
        if each != word and each.isalpha() and (stems := _listed(each) or _derived(each)):
            return stems
    return None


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
