"""Regular plurals, feminines and cases, so that the files need not list them."""

from functools import lru_cache

from app.diet.vocabulary.folding import singular
from app.diet.vocabulary.index import vocabulary
from app.diet.vocabulary.meanings import DE, EN, ES, FR, IT, NL, Kind

# The ending as printed, the ending in the files, the languages, and if it is for adjectives.
_INFLECTIONS = (
    ("e", "", EN | DE | ES | NL | FR, False),
    ("ie", "y", EN, False),
    ("en", "", DE | NL, False),
    ("n", "", DE | NL, False),
    ("er", "", DE, False),
    ("ux", "u", FR, False),
    ("je", "", NL, False),
    ("tje", "", NL, False),
    ("i", "o", IT, False),
    ("i", "e", IT, False),
    ("e", "a", IT, False),
    ("che", "ca", IT, False),
    ("ghe", "ga", IT, False),
    ("chi", "co", IT, False),
    ("ghi", "go", IT, False),
    ("em", "", DE, True),
    ("a", "o", ES | IT, True),
    ("e", "o", IT, True),
    ("che", "co", IT, True),
    ("ghe", "go", IT, True),
    ("aten", "aat", NL, False),
    ("onen", "oon", NL, False),
    ("uren", "uur", NL, False),
    ("ce", "z", ES, False),
    ("ci", "co", IT, False),
    ("i", "io", IT, False),
    ("ve", "f", EN, False),
    ("ele", "eel", NL, True),
    ("ale", "aal", NL, True),
    ("are", "aar", NL, True),
    ("oze", "oos", NL, True),
    ("ieve", "ief", NL, True),
    ("lle", "l", FR, True),
    ("nne", "n", FR, True),
    ("euse", "eux", FR, True),
    ("ive", "if", FR, True),
    ("aux", "al", FR, True),
    ("ora", "or", ES, True),
    ("ly", "", EN, True),
    ("mente", "", ES, True),
    ("mente", "e", IT, True),
    ("amente", "o", ES | IT, True),
    ("ed", "", EN, True),
    ("ed", "e", EN, True),
    ("ing", "", EN, True),
    ("ing", "e", EN, True),
    ("ized", "ised", EN, True),
    ("ised", "ized", EN, True),
)


def uninflected(stem: str) -> str | None:
    """The name of which this is a plural, a feminine or a case. An allergen is preferred."""
    found = None
    for ending, replacement, languages, of_adjectives in _inflections_ending(stem[-2:]):
        if stem.endswith(ending) and len(stem) - len(ending) + len(replacement) > 2:
            base = singular(stem.removesuffix(ending) + replacement)
            for entry in vocabulary().entries.get(base, ()):
                fits = entry.meaning.kind >= Kind.ADDITIVE or not of_adjectives
                if fits and entry.languages & languages:
                    if entry.meaning.allergens:
                        return base
                    found = found or base
    return found


@lru_cache(maxsize=1024)
def _inflections_ending(letters: str) -> list[tuple[str, str, int, bool]]:
    return [each for each in _INFLECTIONS if letters.endswith(each[0][-2:])]
