"""The structure of a label: its items, their brackets and sentences, and signs that it is cut off.

One pass, so time is linear in the text.
"""

import html
import re
from dataclasses import dataclass, field
from enum import StrEnum

from app.diet.findings import Span
from app.diet.items import NOTHING, Item, Stance, read_item
from app.diet.vocabulary import Kind

MAX_CHARACTERS = 10_000
MAX_DEPTH = 10


class Flaw(StrEnum):
    """Why a text cannot be called clear, in the words that a shopper is given."""

    NO_LIST = "We have no ingredient list to check."
    UNRECOGNISED = "We do not recognise this, so we cannot say what is in it."
    CUT_OFF = "The list looks cut off or broken here, so ingredients may be missing."
    TOO_LONG = f"The text is over {MAX_CHARACTERS:,} characters long, which is more than we check."
    TOO_DEEP = (
        f"The text has more than {MAX_DEPTH} levels of brackets, which is more than we check."
    )


@dataclass(slots=True, eq=False)
class Node:
    """An item in its place. The parser sets the first fields, and app.diet.reading the rest."""

    item: Item
    offset: int
    before: str  # the punctuation on each side: one of , ; : . ( ) or nothing
    after: str
    parent: "Node | None"  # the item whose brackets hold this one
    depth: int
    parts: "list[Node] | None" = None
    stance: Stance = Stance.LISTED
    rank: int = 0
    softeners: frozenset[str] = NOTHING
    own_sentence: bool = False
    disclaimed: bool = False

    @property
    def continues(self) -> bool:
        """Whether what follows completes it, as after "contains:" or "less than 2% -"."""
        return self.after in (":", "(") or (self.after == "," and Kind.MINOR in self.item.kinds)

    @property
    def span(self) -> Span:
        return self.offset + self.item.start, self.offset + self.item.end


@dataclass(slots=True)
class Parsed:
    nodes: list[Node] = field(default_factory=list)
    flaws: list[tuple[Flaw, Span | None]] = field(default_factory=list)


_MARKS = (
    dict.fromkeys(",•·●▪|-–—，、", ",")
    | dict.fromkeys(".!。", ".")
    | dict.fromkeys("([{（", "(")
    | dict.fromkeys(")]}）", ")")
    | {";": ";", "；": ";", ":": ":", "：": ":"}
)
_ANY_MARK = re.escape("".join(_MARKS))
_ITEM = re.compile(
    rf"""((?:[^{_ANY_MARK}]++
        |(?<=\d)[.,](?=\d)                      # a decimal comma
        |(?<!\s)-|-(?!\s)|-(?=\s++[_*]*+(?i:free|frei|vrij)\b)   # a hyphen, and not a dash
        |[(\[][\s_*]*+\d[\d.,]*+\s*+%[\s_*]*+[)\]]              # a percentage in brackets
    )*+)(\.\.\.|[{_ANY_MARK}]|\Z)""",
    re.VERBOSE,
)
_MARKUP = re.compile(r"&#?\w{2,8};|</?(?:b|i|u|em|strong|span|p|br)\b[^<>]{0,40}>", re.IGNORECASE)
_ONE_A_LINE = re.compile(r"(?:[^,;\n]*+\n){2}[^,;]*+\Z|(?=.*? )(?:[^,;\n]++\n){3}")


def parse(text: str) -> Parsed:
    parsed = Parsed()
    nodes, flaws = parsed.nodes, parsed.flaws
    if len(text) > MAX_CHARACTERS:
        flaws.append((Flaw.TOO_LONG, None))
    parents: list[Node | None] = []
    parent = last = None
    before = "."
    languages = offset = 0
    has_start = False  # until a bracket has opened, one that closes means that the start is lost
    for printed, punctuation in _ITEM.findall(_tidy(text[:MAX_CHARACTERS])):
        mark = _MARKS.get(punctuation, punctuation)
        item = read_item(printed)
        if item:
            if item.ambiguous and languages:
                item = read_item(printed, languages) or item
            languages |= item.language
            node = Node(item, offset, before, mark, parent, len(parents))
            nodes.append(node)
            if parent:
                parent.parts.append(node)  # type: ignore[union-attr]
            if item.is_food or before != ")":
                last = node
        offset += len(printed) + len(punctuation)
        if mark == ",":
            if not item and punctuation == "," and (before == "," or not nodes):
                flaws.append((Flaw.CUT_OFF, (offset - 1, offset)))
            last = None
        elif mark == "(":
            has_start = True
            parents.append(parent)
            parent, last = last, None
            if parent and parent.parts is None:
                parent.parts = []
            if len(parents) == MAX_DEPTH + 1:
                flaws.append((Flaw.TOO_DEEP, None))
        elif mark == ")" and parents:
            last, parent = parent, parents.pop()
        elif mark == "..." or (mark == ")" and not has_start):
            flaws.append((Flaw.CUT_OFF, (offset - len(mark), offset)))
        elif not mark:
            if parents or (before in ",;:" and not item) or printed.rstrip().endswith("-"):
                flaws.append((Flaw.CUT_OFF, nodes[-1].span if nodes else None))
            break
        # A sentence that starts with a bullet or a dash has still started.
        if item or mark != "," or before != ".":
            before = mark
    return parsed


def _tidy(text: str) -> str:
    """The same text, of the same length, without HTML and with its lines read as they are meant."""
    if "&" in text or "<" in text:
        text = _MARKUP.sub(_unmark, text)
    if "\n" in text and _ONE_A_LINE.match(text):
        # With no commas, lines are what separates "cocoa" from "butter".
        lines = text.rstrip()
        text = re.sub(r"(?<![-:.(\n])(?<![-:.(\n]\r)\n", "•", lines) + text[len(lines) :]
    return text


def _unmark(markup: re.Match[str]) -> str:
    """Underscores are emphasis, which is ignored, so they keep the length at no cost."""
    if markup[0].startswith("&"):
        return html.unescape(markup[0].lower()).ljust(len(markup[0]), "_")
    return (" " if markup[0].lower().strip("</ >") in ("p", "br") else "").ljust(
        len(markup[0]), "_"
    )
