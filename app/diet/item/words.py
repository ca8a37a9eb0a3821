"""The words of one item, with those that a line end or a stray space has broken put together."""

import re

from app.diet.item.spelling import NUMBER, spell
from app.diet.vocabulary.folding import fold

# A stem, its start and its end. The parts of a compound share their word's place in the text.
Word = tuple[str, int, int]

_UNIT = r"(?:%|(?:[mkµμ]?g|mcg|gr|[mcd]?l|oz|lbs?|iu|ppm|[cm]m|x)(?![^\W_]))"
_LETTER = r"(?:[^\W_]|[\u0300-\u036f\u00ad\u200b-\u200d\u2060\ufeff])"
_WORD = rf"{_LETTER}(?:[a-z]++|[_*]*+{_LETTER})*+"  # emphasis may stand inside a word
_TOKEN = re.compile(
    rf"""(\d++(?:[.,]\d++)?+(?:[\s_*]*+{_UNIT}|(?=\s*+k(?:j|cal))))   # an amount
    |e[\s_*-]++(?=\d{{3}}(?!\d*\s*{_UNIT})){_WORD}                # an E-number with a gap
    |{_WORD}
    |(?!(?<=\*)/\*)[^\s_*\-‐‑–—'’‘`´"“”„«»%.,()\[\]®™©℮°†‡<>=≤≥~\#^]    # any other sign is a word
    """,
    re.VERBOSE,
)


def split_words(text: str) -> list[Word]:
    """The text is in lower case. Words that we do not know are kept as they are."""
    tokens = list(_TOKEN.finditer(text))
    spelt = [(NUMBER,) if token[1] else spell(token[0]) for token in tokens]
    any_unknown = None in spelt
    words = []
    at = 0
    while at < len(tokens):
        stems, first = spelt[at], at
        if any_unknown and None in spelt[at : at + 2]:
            for last in range(at + 1, min(at + 3, len(tokens))):
                if joined := spell("".join([token[0] for token in tokens[first : last + 1]])):
                    stems, at = joined, last
                    break
        start, end = tokens[first].start(), tokens[at].end()
        for stem in (fold(tokens[first][0]),) if stems is None else stems:
            words.append((stem, start, end))
        at += 1
    return words
