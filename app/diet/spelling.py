"""From words as they are printed to words that the vocabulary holds.

Inflections and German or Dutch compounds are undone. Misspellings are never repaired into a
harmless food: a word that resembles a trigger only ever adds a warning.
"""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from app.diet.vocabulary import DE, EN, ES, FR, IT, NL, Entry, Kind, fold, singular, vocabulary

NUMBER = "#"
LONGEST_WORD = 60

_UNIT = r"(?:%|(?:[mkµμ]?g|mcg|gr|[mcd]?l|oz|lbs?|kcal|kj|iu|ppm|[cm]m|x)\b)"
_LETTERS = r"[\w*\u0300-\u036f\u00ad\u200b-\u200d\u2060\ufeff]"
_TOKEN = re.compile(
    rf"""(?P<amount>[_*]*+\d++(?:[.,]\d++)?+[\s_*]*+{_UNIT})
    |(?P<word>[_*]*+e[_*]*+[\s-]*+(?=[_*]*+\d{{3}}(?!\d*\s*{_UNIT})){_LETTERS}++|{_LETTERS}++|[&/+])
    |[^\s\-‐‑–—'’‘`´"“”„«»%.,()\[\]®™©°†‡<>=≤≥~\#^]""",
    re.VERBOSE | re.IGNORECASE,
)
_ADDITIVE = re.compile(r"(?:e|ins)?[\s-]*(\d{3,4})([a-z]{0,4})")
_WORD_AND_NUMBER = re.compile(r"\d*([a-z]{4,})\d*")

# (ending as printed, ending in the vocabulary, languages, only for descriptive words)
_INFLECTIONS = (
    ("e", "", EN | DE | ES | NL | FR, False),
    ("ie", "y", EN, False),
    ("en", "", DE | NL, False),
    ("n", "", DE | NL, False),
    ("er", "", DE, False),
    ("x", "", FR, False),
    ("je", "", NL, False),
    ("tje", "", NL, False),
    ("i", "o", IT, False),
    ("i", "e", IT, False),
    ("e", "a", IT, False),
    ("he", "a", IT, False),
    ("hi", "o", IT, False),
    ("em", "", DE, True),
    ("a", "o", ES | IT, True),
    ("e", "o", IT, True),
    ("he", "o", IT, True),
)
_LINKS = ("", "de", "di")
_LINKING_SOUNDS = ("", "s", "n", "e", "en", "es", "er")


class Word(NamedTuple):
    """A word, or one part of a compound; the parts share their word's place in the text."""

    stem: str
    start: int
    end: int


def split_words(text: str) -> list[Word]:
    """The words of one ingredient. Those that we do not know are kept as they are."""
    tokens = [
        ((NUMBER,) if match.lastgroup == "amount" else spell(match[0]), match)
        for match in _TOKEN.finditer(text)
    ]
    words = []
    at = 0
    while at < len(tokens):
        stems, first = tokens[at]
        last, at = first, at + 1
        if at < len(tokens) and (stems is None or tokens[at][0] is None):
            # A word broken by a line end or a stray space.
            for extra in (1, 2):
                pieces = [match for _, match in tokens[at - 1 : at + extra]]
                if joined := spell("".join(match[0] for match in pieces)):
                    stems, last, at = joined, pieces[-1], at + extra
                    break
        for stem in (fold(first[0]),) if stems is None else stems:
            words.append(Word(stem, first.start(), last.end()))
    return words


def spell(printed: str) -> tuple[str, ...] | None:
    """The vocabulary's words for a printed word, or None if it has none."""
    return _spell(printed) if len(printed) <= LONGEST_WORD else None


@lru_cache(maxsize=50_000)
def _spell(printed: str) -> tuple[str, ...] | None:
    word = fold(printed)
    if not word:
        return ()
    if word.isalpha():
        plain = word.replace("ae", "a").replace("oe", "o").replace("ue", "u")
        return _recognise(word) or _german(plain) or _lookalike(word)
    entries = vocabulary().entries
    if word in entries:
        return (word,)
    if code := _ADDITIVE.fullmatch(word):
        for key in (f"e{code[1]}{code[2]}", f"e{code[1]}"):
            if key in entries:
                return (key,)
    if word.isdecimal():
        return (word if word in vocabulary().words else NUMBER,)
    glued = _WORD_AND_NUMBER.fullmatch(word)
    return _spell(glued[1]) if glued else None


def _recognise(word: str) -> tuple[str, ...] | None:
    return _known(word) or _compound(word) or _run_together(word)


def _lookalike(word: str) -> tuple[str, ...] | None:
    """In many typefaces a capital I and a small l are the same stroke: "MlLK", "lodide"."""
    if "l" not in word or resembled_triggers(word):
        return None
    respelt = (word[:at] + "i" + word[at + 1 :] for at, letter in enumerate(word) if letter == "l")
    return next(filter(None, map(_recognise, respelt)), None) if len(word) > 5 else None


def _run_together(word: str) -> tuple[str, ...] | None:
    """Two words that lost their space. The first must be a food, since "redhorse" is a fish."""
    known = vocabulary().entries
    for at in range(len(word) - 3, 2, -1):
        first = singular(word[:at])
        for entry in known.get(first, ()):
            for link in _LINKS if entry.meaning.kind <= Kind.STAPLE else ():
                rest = singular(word[at + len(link) :])
                if word.startswith(link, at) and len(rest) > 2 and _may_follow(entry, link, rest):
                    return (first, link, rest) if link else (first, rest)
    return None


def _may_follow(first: Entry, link: str, word: str) -> bool:
    return any(
        entry.languages & first.languages
        and (link or entry.meaning.allergen or Kind.STAPLE <= entry.meaning.kind <= Kind.DESCRIPTOR)
        for entry in vocabulary().entries.get(word, ())
    )


def _known(word: str) -> tuple[str] | None:
    stem = singular(word)
    if stem in vocabulary().entries or stem in vocabulary().words:
        return (stem,)
    base = uninflected(stem)
    return (base,) if base else None


def _german(word: str) -> tuple[str, ...] | None:
    """For umlauts that were written out, as in Nuesse."""
    stems = _known(word) or _compound(word)
    return stems if stems and all(vocabulary().words.get(s, 0) & DE for s in stems) else None


def uninflected(stem: str) -> str | None:
    """The name of which this is a plural, a feminine or a case. A trigger is preferred."""
    found = None
    for ending, replacement, languages, descriptive in _INFLECTIONS:
        if stem.endswith(ending) and len(stem) - len(ending) > 2:
            base = singular(stem.removesuffix(ending) + replacement)
            for entry in vocabulary().entries.get(base, ()):
                if entry.languages & languages and (
                    entry.meaning.kind >= Kind.ADDITIVE or not descriptive
                ):
                    if entry.meaning.allergen:
                        return base
                    found = found or base
    return found


def _compound(word: str) -> tuple[str, ...] | None:
    """The fewest German, or the fewest Dutch, words that make up this one."""
    splits = [split for language in (DE, NL) if (split := _split(word, language))]
    return min(splits, key=len, default=None)


def _split(word: str, language: int) -> tuple[str, ...] | None:
    joinable = vocabulary().joinable
    best: dict[int, tuple[str, ...]] = {0: ()}
    for start in range(len(word) - 1):
        if start not in best:
            continue
        for end in range(len(word), start + 1, -1):
            if joinable.get(word[start:end], 0) & language:
                parts = (*best[start], singular(word[start:end]))
                for sound in _LINKING_SOUNDS:
                    after = end + len(sound)
                    is_best = after not in best or len(parts) < len(best[after])
                    if is_best and word.startswith(sound, end):
                        best[after] = parts
    return best.get(len(word))


def resembled_triggers(word: str) -> list[tuple[str, Entry]]:
    """The triggers that an unknown word is one letter from, or begins or ends with."""
    if len(word) > LONGEST_WORD:
        return []
    triggers, shortened = _triggers()
    word = singular(word)
    # Two letters in common prove nothing, so short words must keep their length or be longer.
    names = [shortened.get(word)] if len(word) > 3 else []
    for at in range(len(word)):
        shorter = word[:at] + word[at + 1 :]
        names += [shortened.get(f"{shorter}{at}"), shorter if len(shorter) > 3 else None]
    names += [word[:at] for at in range(4, len(word))]
    names += [word[at:] for at in range(1, len(word) - 3)]
    found = [(name, triggers[name]) for name in dict.fromkeys(names) if name in triggers]
    # Nearly every short word is one letter from some fish, so only the common names count.
    return [(name, entry) for name, entry in found if len(word) > 5 or entry.meaning.nameable]


def one_letter_from_allergen(word: str) -> bool:
    """Whether a harmless word could be a misread allergen, as "mild" could be "milk"."""
    triggers, shortened = _triggers()
    misread = (shortened.get(f"{word[:at]}{word[at + 1 :]}{at}") for at in range(len(word)))
    return any(name and name != word and triggers[name].meaning.nameable for name in misread)


@cache
def _triggers() -> tuple[dict[str, Entry], dict[str, str]]:
    """One-word allergens; and each less one letter, with and without that letter's place."""
    triggers = {
        key: entry
        for key, entries in vocabulary().entries.items()
        for entry in entries
        if entry.meaning.allergen and entry.length == 1 and len(key) > 2 and key.isalpha()
    }
    shortened = {}
    for key in sorted(triggers, key=lambda key: triggers[key].meaning.nameable):
        for at in range(len(key)):
            shorter = key[:at] + key[at + 1 :]
            shortened[shorter] = shortened[f"{shorter}{at}"] = key
    return triggers, shortened
