"""The structure of a label: its items, their brackets and sentences, and signs that it is cut off.

One pass, so time is linear in the text.
"""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from app.diet.findings import Span
from app.diet.item.items import Item, percent_in, read_item
from app.diet.item.mentions import Stance
from app.diet.tidying import tidy
from app.diet.vocabulary.meanings import NOTHING

MAX_CHARACTERS = 10_000
MAX_DEPTH = 10
IN_LIST = (",", ";")  # the marks between two ingredients


class Flaw(StrEnum):
    """Why a text cannot be called clear, in the words that a shopper is given."""

    NO_LIST = "We have no ingredient list to check."
    UNRECOGNISED = "We do not recognise this, so we cannot say what is in it."
    CUT_OFF = "The list looks cut off or broken here, so ingredients may be missing."
    PARTIAL = "This looks like the list for only a part of the food."
    VAGUE_WARNING = "The pack gives a warning here, and we cannot tell which allergens it means."
    ELSEWHERE = "The pack speaks here of ingredients or allergens that this text does not name."
    TOO_LONG = f"The text is over {MAX_CHARACTERS:,} characters long, which is more than we check."
    TOO_DEEP = (
        f"The text has more than {MAX_DEPTH} levels of brackets, which is more than we check."
    )


@dataclass(slots=True, eq=False)
class Node:
    """An item in its place. The parser sets the first fields, and app.diet.reading the rest."""

    item: Item
    offset: int
    percent: float | None
    before: str  # the punctuation on each side: one of , ; : . ( ) or nothing
    after: str
    depth: int = 0
    parent: "Node | None" = None  # the item whose brackets hold this one
    top: "Node | None" = None  # the outermost of those
    # The places in the label of those in its brackets. Without cycles, memory is freed at once.
    parts: list[int] | None = None
    is_footnote: bool = False  # "*gluten free"
    signs: str = ""  # those that point to a footnote

    stance: Stance = Stance.LISTED
    place: int = 0
    softeners: frozenset[str] = NOTHING
    own_sentence: bool = False
    disclaimed: bool = False
    in_title: bool = False
    in_advice: bool = False
    in_address: bool = False
    is_nutrient: bool = False  # "protein 7g"

    @property
    def span(self) -> Span:
        start, end = self.item.span
        return self.offset + start, self.offset + end

    @property
    def outside_list(self) -> bool:
        return self.in_title or self.in_advice or self.in_address

    def hold(self, part: "Node", at: int) -> None:
        part.parent, part.top = self, self.top or self
        if self.parts is None:
            self.parts = []
        self.parts.append(at)


class Parsed(NamedTuple):
    nodes: list[Node]
    sentences: list[list[Node]]
    flaws: list[tuple[Flaw, Span | None]]


_MARKS = (
    dict.fromkeys(",•·●▪|-–—，、", ",")
    | dict.fromkeys(".!。", ".")
    | dict.fromkeys("([{（", "(")
    | dict.fromkeys(")]}）", ")")
    | {";": ";", "；": ";", ":": ":", "：": ":"}
)
_ANY_MARK = re.escape("".join(_MARKS))
_ITEM = re.compile(
    rf"""(\s*+)((?:[^{_ANY_MARK}]++
        |(?<=\d)[.,](?=\d)                      # a decimal comma
        |(?<=\bno)\.(?=\s*+\d)                 # "red no. 40"
        |(?<!\s)-|-(?!\s)|-(?=\s++[_*]*+(?:free|frei|vrij)\b)   # a hyphen, and not a dash
        |[(\[][\s_*]*+\d[\d.,]*+\s*+%[\s_*]*+[)\]]              # a percentage in brackets
    )*+)(\.\s*+\.\s*+\.|[{_ANY_MARK}]|\Z)""",
    re.VERBOSE,
)
_LAST_PERCENT = re.compile(r"(?:\s[(\[]?|[(\[])\s?\d[\d.,]{0,6}\s?%\s?[)\]]?\Z")
_FOOTNOTE_SIGN = re.compile(r"[*†‡°^#+¹²³⁴]")
_RUN_IN_FOOTNOTE = re.compile(rf"\s{_FOOTNOTE_SIGN.pattern}\w")  # "oats *gluten free"
_EMPTY_PLACES = {("(", ")"), (":", "."), (";", ";")}
_RUNS_ON = 4  # items


def parse(text: str) -> Parsed:
    nodes, sentences, flaws = parsed = Parsed([], [], [])
    if len(text) > MAX_CHARACTERS:
        flaws.append((Flaw.TOO_LONG, None))
    parents: list[Node | None] = []
    parent = last = None
    before = "."
    languages = offset = 0
    has_start = False  # until a bracket has opened, one that closes means that the start is lost
    pieces = _ITEM.findall(tidy(text[:MAX_CHARACTERS]))
    marks = [_MARKS.get(sign) or (sign and "...") for _, _, sign in pieces]
    list_end = _end_of_unclosed_list(pieces, marks)
    for at, (space, printed, punctuation) in enumerate(pieces):
        offset += len(space)
        mark = marks[at]
        node = _node(printed, offset, before, mark, languages) if printed else None
        offset += len(printed) + len(punctuation)
        if node:
            languages |= node.item.language
            if not sentences or (before == "." and not parents):
                sentences.append([])
            sentences[-1].append(node)
            nodes.append(node)
            node.depth = len(parents)
            if parent:
                parent.hold(node, len(nodes) - 1)
            if before != ")" or node.item.is_food:
                last = node
        elif not printed and (before, mark) in _EMPTY_PLACES:
            flaws.append((Flaw.CUT_OFF, (offset - 1, offset)))

        if mark == ",":
            if not node and punctuation == "," and (before in (",", ":") or not nodes):
                flaws.append((Flaw.CUT_OFF, (offset - 1, offset)))
            last = None
        elif mark == "(":
            parents.append(parent)
            parent, last, has_start = last, None, True
            if len(parents) == MAX_DEPTH + 1:
                flaws.append((Flaw.TOO_DEEP, None))
        elif mark == ")" and parents:
            last, parent = parent, parents.pop()
        elif at == list_end and (node.item.is_food if node else before == ")"):
            # Nothing shows where the parts ended, so they do not count as a whole recipe.
            if parent and parent.parts:
                del parent.parts[1:]
            parent = parents.pop()
        elif mark == "..." or (mark == ")" and not has_start):
            flaws.append((Flaw.CUT_OFF, (offset - len(punctuation), offset)))
        elif not mark:
            if parents or (not node and before in (",", ";", ":")) or printed.rstrip()[-1:] == "-":
                flaws.append((Flaw.CUT_OFF, nodes[-1].span if nodes else None))
            break
        # A sentence that starts with a bullet or a dash has still started.
        if node or mark != "," or before != ".":
            before = mark
    return parsed


def _end_of_unclosed_list(pieces: list[tuple[str, str, str]], marks: list[str]) -> int | None:
    """The full stop that shows a list to be whole, although it has lost one closing bracket.

    A list that was cut off inside a bracket stops soon after it, or has no full stop.
    """
    if marks.count("(") != marks.count(")") + 1:
        return None
    depth = opened = 0
    stop = None
    for at, mark in enumerate(marks):
        if mark == "(" and not depth:
            opened, stop = at, None
        depth = max(depth + (mark == "(") - (mark == ")"), 0)
        if mark == "." and depth == 1 and stop is None:
            stop = at
    if depth != 1 or stop is None or (marks[stop + 1] == "." and not pieces[stop + 1][1]):
        return None
    return stop if sum(bool(piece[1]) for piece in pieces[opened + 1 :]) >= _RUNS_ON else None


def _node(printed: str, offset: int, before: str, after: str, languages: int) -> Node | None:
    name, percent = printed.rstrip(), None
    if "%" in name:
        percent = percent_in(name)
        # Cached without its percentage, "sugar 12%" serves for "sugar 31%" too.
        stated = _LAST_PERCENT.search(name)
        if stated and (bare := read_item(name[: stated.start()])) and bare.plain:
            name = name[: stated.start()]
    item = read_item(name)
    if item is None:
        return None
    if item.ambiguous and languages:
        item = read_item(name, languages) or item
    node = Node(item, offset, percent, before, after)
    if _FOOTNOTE_SIGN.search(name):
        _add_signs(node, name.strip("_ "))
    return node


def _add_signs(node: Node, name: str) -> None:
    """Stars that come in pairs are emphasis."""
    if name.endswith("*") and name.count("*") % 2 == 0:
        name = name.replace("*", "")
    signs = _FOOTNOTE_SIGN.findall(name)
    node.signs = "".join(sign for sign in set(signs) if signs.count(sign) == 1)
    opens = bool(_FOOTNOTE_SIGN.match(name)) and (node.before == "." or not node.item.is_food)
    node.is_footnote = opens or bool(node.signs and _RUN_IN_FOOTNOTE.search(name))
