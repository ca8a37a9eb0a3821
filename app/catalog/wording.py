"""Whether two ingredient lists say the same thing."""

import re
import unicodedata
from functools import lru_cache

from rapidfuzz.distance import Levenshtein

LETTERS_PER_SLIP = 20
# Three wrong letters in a row may be a word of their own, such as "egg".
LONGEST_SLIP = 2

NOT_A_LETTER = re.compile(r"[\W_]+")
HEADING = re.compile(r"ingredient(?:es|en|s|i)?|zutaten")


def agree(one: str, other: str) -> bool:
    """True if only case, accents, punctuation and a few misread letters set the two apart."""
    if one == other:
        return True
    first, second = sorted((letters_of(one), letters_of(other)))
    allowed = min(len(first), len(second)) // LETTERS_PER_SLIP
    if Levenshtein.distance(first, second, score_cutoff=allowed) > allowed:
        return False
    run = 0
    for step in Levenshtein.opcodes(first, second):
        length = max(step.src_end - step.src_start, step.dest_end - step.dest_start)
        if step.tag != "equal":
            run += length
        elif length > LONGEST_SLIP:
            run = 0
        if run > LONGEST_SLIP:
            return False
    return True


def words_missing(text: str, other: str) -> list[str]:
    """The words of `text` that are nowhere in `other`, once each."""
    known = set(map(_bare, NOT_A_LETTER.split(other))) | {""}
    words = {_bare(word): word.lower() for word in NOT_A_LETTER.split(text)}
    return [word for bare, word in words.items() if not (bare in known or HEADING.fullmatch(bare))]


def _bare(text: str) -> str:
    return NOT_A_LETTER.sub("", unicodedata.normalize("NFKD", text.casefold()))


@lru_cache(maxsize=256)
def letters_of(text: str) -> str:
    """Without the heading, case, accents, spaces and punctuation, which vary from read to read."""
    letters = _bare(text)
    heading = HEADING.match(letters)
    return letters[heading.end() :] if heading else letters
