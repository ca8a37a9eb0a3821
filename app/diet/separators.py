"""Separators that a text leaves out, without which "cocoa" and "butter" would be one food."""

import re
from itertools import pairwise

from app.diet.item.items import read_item
from app.diet.item.spelling import spell
from app.diet.vocabulary.index import vocabulary
from app.diet.vocabulary.meanings import Kind, Meaning

_BULLET = "•"
_SHORT_LINE = 25
_INNER_COMMAS = re.compile(r"\([^()]*+\)|(?<=\d),(?=\d)")
_NO_COMMAS = re.compile(r"(?:[^,;\n]*+\n){2}[^,;]*+\Z")
_BARE_LINES = re.compile(r"\A(?:[^,;\n]++\n){3}|:[^\S\n]*+\n(?:[^,;.\n]++(?:\n|\Z)){3}")
_SPACE = re.compile(r"[^\S\r\n]")
_LINE = re.compile(r"\S[^\n]*+")
_LINE_END = re.compile(r"(?<![-:.(\n])(?<![-:.(\n]\r)\n")
_AFTER_PLURAL = r"s[_*]*+\s(?=\s*+[_*]*+(?:milk|butter|cream|flour)(?![^\W_]))"
_MAY_HAVE_PLURAL = re.compile(_AFTER_PLURAL)
_PLURAL = re.compile(rf"(?<![^\W_])([a-z]{{2,20}}){_AFTER_PLURAL}")


def separate(text: str) -> str:
    """Each takes the place of one character of white space. The text is in lower case."""
    if "\n" in text:
        text = _part_every_line(text) if _is_one_a_line(text) else _part_bare_lines(text)
    return _PLURAL.sub(_part_from_plural, text) if _MAY_HAVE_PLURAL.search(text) else text


def _is_one_a_line(text: str) -> bool:
    lengths = sorted(map(len, text.split("\n")))
    if lengths[len(lengths) // 2] >= _SHORT_LINE:
        return False
    bare = _INNER_COMMAS.sub("_", text)
    # A text with no space at all is one word a line.
    return bool(_NO_COMMAS.match(bare) or (_SPACE.search(text) and _BARE_LINES.search(bare)))


def _part_every_line(text: str) -> str:
    lines = text.rstrip()
    return _LINE_END.sub(_BULLET, lines) + text[len(lines) :]


def _part_bare_lines(text: str) -> str:
    """A list that wraps has commas. Between two lines with none, a food cannot hide an allergen."""
    characters = list(text)
    for above, below in pairwise(_LINE.finditer(text)):
        is_bare = {",", ";"}.isdisjoint(_INNER_COMMAS.sub("_", above[0] + below[0]))
        if is_bare and _would_hide(above[0].split()[-1], below[0].split()[0].strip(".")):
            characters[above.end()] = _BULLET
    return "".join(characters)


def _would_hide(first: str, second: str) -> bool:
    """Whether an allergen would be read as part of another food, as in "rice milk"."""
    is_food = any(each.is_food for each in _senses(first))
    if not (is_food and any(each.allergens for each in _senses(second))):
        return False
    both = read_item(f"{first} {second}")
    return bool(both and (len(both.terms) == 1 or any(each.sourced for each in both.mentions)))


def _part_from_plural(found: re.Match[str]) -> str:
    """Almond butter is one food, and "almonds butter" is two that have lost their comma."""
    is_crop = any(each.kind is Kind.CROP for each in _senses(f"{found[1]}s"))
    return found[0][:-1] + _BULLET if is_crop else found[0]


def _senses(word: str) -> list[Meaning]:
    return [e.meaning for stem in spell(word) or () for e in vocabulary().entries.get(stem, ())]
