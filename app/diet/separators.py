"""Separators that a text leaves out, without which "cocoa" and "butter" would be one food."""

import re
from itertools import pairwise

from app.diet.conditions import Condition
from app.diet.item.items import MAYBE_COMMA, read_item
from app.diet.item.spelling import spell
from app.diet.vocabulary.index import vocabulary
from app.diet.vocabulary.meanings import Kind
from app.diet.vocabulary.rules import STRICT

_BULLET = "•"
_SHORT_LINE = 25
_LONGEST_HALF = 3  # words of one name, on each side of a line's end
_NO_COMMAS = re.compile(
    r"""(?:[^,;\n]*+\n){2}[^,;]*+\Z
    |(?=.*?[\w*:][^\S\n]++[\w*])(?:[^,;\n]++\n){3}   # or at its start, unless it is a word a line
    """,
    re.VERBOSE,
)
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")
_INNER_COMMAS = re.compile(rf"\([^()]*+\)|{_DECIMAL_COMMA.pattern}")
_LINE = re.compile(r"\S[^\n]*+")
_AFTER_PLURAL = r"s[_*]*+\s(?=\s*+[_*]*+(?:milk|butter|cream|flour)(?![^\W_]))"
_MAY_HAVE_PLURAL = re.compile(_AFTER_PLURAL)
_PLURAL = re.compile(rf"(?<![^\W_])([a-z]{{2,20}}){_AFTER_PLURAL}")


def separate(text: str) -> str:
    """Each takes the place of one character of white space. The text is in lower case."""
    if "\n" in text:
        mark_between = _between_items if _is_one_a_line(text) else _between_wrapped_lines
        characters = list(text)
        for above, below in pairwise(_LINE.finditer(text)):
            if not above[0].removesuffix("\r").endswith(("-", ":", ".", "(")):
                characters[above.end()] = mark_between(above[0], below[0])
        text = "".join(characters)
    return _PLURAL.sub(_after_plural, text) if _MAY_HAVE_PLURAL.search(text) else text


def _is_one_a_line(text: str) -> bool:
    lengths = sorted(map(len, text.split("\n")))
    is_short = lengths[len(lengths) // 2] < _SHORT_LINE
    return is_short and bool(_NO_COMMAS.match(_DECIMAL_COMMA.sub("", text)))


def _between_items(above: str, below: str) -> str:
    """A cut must not lose an allergen that only the whole name has, as "lemon curd" has egg."""
    left = " ".join(above.split()[-_LONGEST_HALF:])
    right = " ".join(below.split()[:_LONGEST_HALF])
    is_one_name = _allergens(f"{left} {right}") - _allergens(left) - _allergens(right)
    return MAYBE_COMMA if is_one_name else _BULLET


def _between_wrapped_lines(above: str, below: str) -> str:
    """A list that wraps has commas, so two lines with none may be two ingredients."""
    is_bare = {",", ";"}.isdisjoint(_INNER_COMMAS.sub("", above + below))
    return MAYBE_COMMA if is_bare else "\n"


def _after_plural(found: re.Match[str]) -> str:
    """Almond butter is one food, and "almonds butter" may be two that have lost their comma."""
    meanings = vocabulary().meanings(spell(f"{found[1]}s") or ())
    is_crop = any(meaning.kind is Kind.CROP for meaning in meanings)
    return found[0][:-1] + MAYBE_COMMA if is_crop else found[0]


def _allergens(text: str) -> set[Condition]:
    item = read_item(text)
    triggers = item.triggers if item else ()
    return {condition for each in triggers for condition in each.meaning.conditions & STRICT}
