"""Whether two reads are of the same label, and how to find such reads without comparing them all.

Two photos of one label read a little differently, so a plain hash cannot match them. `keys` gives
MinHash bands instead: near-identical texts almost surely share one, and others seldom do.
"""

import hashlib
import re
import struct
import zlib

from rapidfuzz.distance.Levenshtein import normalized_similarity

from app.catalog.wording import letters_of

NEAR_IDENTICAL = 0.9
ALIKE_OPENING = 0.75

# Stored keys depend on these three, so a change forgets which labels have earned.
SHINGLE_LETTERS = 4
BANDS = 12
HASHES_PER_BAND = 3

_HASHES = struct.Struct(f">{BANDS * HASHES_PER_BAND}I")
_SENTENCE_END = re.compile(r"\.\s|\n")


def near_identical(one: str, other: str) -> bool:
    letters, other_letters = letters_of(one), letters_of(other)
    # "Almonds" and "Cashews" above the same long warning differ by few letters, all at the start.
    opening = min(len(_first_sentence(one)), len(_first_sentence(other)))
    return (
        normalized_similarity(letters[:opening], other_letters[:opening]) >= ALIKE_OPENING
        and normalized_similarity(letters, other_letters) >= NEAR_IDENTICAL
    )


def keys(text: str) -> set[int]:
    """Numbers to file a text under. Each fits a 32-bit column."""
    letters = letters_of(text)
    starts = range(max(1, len(letters) - SHINGLE_LETTERS + 1))
    shingles = {letters[start : start + SHINGLE_LETTERS].encode() for start in starts}
    hashes = [_HASHES.unpack(hashlib.shake_128(each).digest(_HASHES.size)) for each in shingles]
    least = _HASHES.pack(*map(min, zip(*hashes, strict=True)))
    width = len(least) // BANDS
    return {zlib.crc32(least[start : start + width]) >> 1 for start in range(0, len(least), width)}


def _first_sentence(text: str) -> str:
    return next(filter(None, map(letters_of, _SENTENCE_END.split(text))), "")
