"""Regular plurals, feminines and cases, so that the files need not list them."""

from app.diet.vocabulary import DE, EN, ES, FR, IT, NL, Kind, singular, vocabulary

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
    ("ized", "ised", EN, True),
    ("ised", "ized", EN, True),
)
_BY_LAST_LETTER = {
    ending[-1]: [each for each in _INFLECTIONS if each[0][-1] == ending[-1]]
    for ending, *_ in _INFLECTIONS
}


def uninflected(stem: str) -> str | None:
    """The name of which this is a plural, a feminine or a case. An allergen is preferred."""
    found = None
    for ending, replacement, languages, of_adjectives in _BY_LAST_LETTER.get(stem[-1:], ()):
        if stem.endswith(ending) and len(stem) - len(ending) + len(replacement) > 2:
            base = singular(stem.removesuffix(ending) + replacement)
            for entry in vocabulary().entries.get(base, ()):
                fits = entry.meaning.kind >= Kind.ADDITIVE or not of_adjectives
                if fits and entry.languages & languages:
                    if entry.meaning.allergens:
                        return base
                    found = found or base
    return found
