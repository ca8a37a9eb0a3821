"""Every name that we know, loaded from data/*.txt. docs/food-rules.md describes the files."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum, auto
from functools import cache
from itertools import product
from typing import NamedTuple

from app.diet.conditions import Condition
from app.diet.rules import DATA, STRICT, expand, rules

# Sets of languages are bit masks, in the order of the files' columns.
LANGUAGES = {"en": 1, "fr": 2, "de": 4, "es": 8, "it": 16, "nl": 32}
EN, FR, DE, ES, IT, NL = LANGUAGES.values()
ANY_LANGUAGE = sum(LANGUAGES.values())


class Kind(IntEnum):
    """What a name is. Where a word could be of several kinds, the first here is taken."""

    DISH = auto()  # made of parts that the label should list
    CROP = auto()  # what a flour, a protein or a lecithin can come from
    DAIRY = auto()
    MEAT = auto()
    FRUIT = auto()
    FOOD = auto()
    ADDITIVE = auto()
    STAPLE = auto()  # oil, flour: an ingredient alone, but usually of something else
    ROLE = auto()  # preservative, emulsifier
    FORM = auto()  # powder, pieces: not an ingredient alone
    AND = auto()
    OR = auto()
    OF = auto()
    LETTER = auto()
    DESCRIPTOR = auto()
    ADDED = auto()  # may stand between "no" and what it denies
    PROSE = auto()
    NOT = auto()
    HEADING = auto()
    CONTAINS = auto()
    MINOR = auto()  # "contains 2% or less of"
    WARNING = auto()
    FACTORY = auto()  # a warning that need not name anything
    DISCLAIMER = auto()  # "cannot guarantee": a warning that also cancels claims
    WITHOUT = auto()
    FREE_FROM = auto()
    FREE = auto()


NOTHING: frozenset[str] = frozenset()


@dataclass(slots=True, eq=False)
class Meaning:
    """What a section of a file says of all its names. The sets of strings name rules."""

    kind: Kind
    has: frozenset[str] = NOTHING
    made_with: frozenset[str] = NOTHING
    usually: frozenset[str] = NOTHING
    unless_from: frozenset[Kind] = frozenset()
    claim: frozenset[str] = NOTHING
    nameable: bool = False
    leads_on: bool = False  # no text can end on it

    traits: frozenset[str] = field(init=False)
    conditions: frozenset[Condition] = field(init=False)  # all that its rules could affect
    softens: frozenset[str] = field(init=False)  # its rules that replace a neighbour's
    allergens: frozenset[Condition] = field(init=False)  # those for which it is to be avoided
    is_food: bool = field(init=False)
    is_thing: bool = field(init=False)  # a food, or a form of one

    def __post_init__(self) -> None:
        known = rules()
        self.traits = self.has | self.made_with | self.usually
        self.conditions = frozenset(c for name in self.traits for c in known[name].conditions)
        self.softens = frozenset(name for name in self.has if known[name].replaces)
        certain = (known[name] for name in self.has | self.made_with)
        self.allergens = STRICT & {c for r in certain if r.verdict == "avoid" for c in r.conditions}
        self.is_food = self.kind <= Kind.ROLE
        self.is_thing = self.kind <= Kind.FORM


class Entry(NamedTuple):
    food: str  # the English names in its row, between commas
    meaning: Meaning
    languages: int
    length: int  # in words


@dataclass(frozen=True, slots=True)
class Vocabulary:
    """Names are keyed without spaces, so "corn starch" and "cornstarch" are one name."""

    entries: dict[str, list[Entry]]
    keys: list[str]  # sorted, to find the names that begin a certain way
    words: dict[str, int]  # each word of each name, with its languages
    joinable: dict[str, int]  # what German and Dutch may join into one word


_LIGATURES = (("œ", "oe"), ("æ", "ae"), ("ı", "i"))
_INVISIBLE = re.compile("[\u0300-\u036f\u00ad\u200b-\u200d\u2060\ufeff_*]")
_PLURAL = re.compile(r"s(?<=[a-z]{2}[a-rt-z]s)(?<!\bsans)\b")
_CHOICE = re.compile(r"\{(.*?)\}")
_GAPS = str.maketrans("-'", "  ")
_SHORT_PREFIXES = ("bak", "bio", "bos", "kuh", "koe", "roh", "rot", "tri", "vol", "wit")
_NOT_JOINED = frozenset(Kind) - {*range(Kind.AND), Kind.DESCRIPTOR, Kind.FREE}


def fold(text: str) -> str:
    """Lower case, without accents or emphasis."""
    if text.isascii():
        return text.lower().replace("_", "").replace("*", "")
    text = _INVISIBLE.sub("", unicodedata.normalize("NFKD", text).casefold())
    for ligature, letters in _LIGATURES:
        text = text.replace(ligature, letters)
    return text


def singular(text: str) -> str:
    """Each word without a final s. Labels and names both lose it, so it need not be a plural."""
    return text if text.isalpha() and text[-1] != "s" else _PLURAL.sub("", text)


@cache
def vocabulary() -> Vocabulary:
    entries: dict[str, list[Entry]] = {}
    words: dict[str, int] = {}
    joinable: dict[str, int] = {}
    for food, meaning, languages, names in rows():
        joins = languages & (DE | NL) and meaning.kind not in _NOT_JOINED
        for name, stem in zip(names.split(","), singular(names).split(","), strict=True):
            if not (stems := stem.split()):
                continue
            entry = Entry(food or " ".join(stems), meaning, languages, len(stems))
            _add(entries.setdefault("".join(stems), []), entry)
            for word in stems:
                words[word] = words.get(word, 0) | languages
            if joins:
                for word in name.split():
                    # Short words turn up by chance inside others, so few of them may be joined.
                    is_noun = meaning.is_thing and languages != ANY_LANGUAGE and len(stems) == 1
                    if len(word) > 3 or is_noun or word in _SHORT_PREFIXES:
                        joinable[word] = joinable.get(word, 0) | languages
    return Vocabulary(entries, sorted(entries), words, joinable)


def _add(entries: list[Entry], new: Entry) -> None:
    """A food that is spelt the same in several languages is one entry."""
    for at, (food, meaning, languages, length) in enumerate(entries):
        if meaning is new.meaning and food == new.food and length == new.length:
            entries[at] = Entry(food, meaning, languages | new.languages, length)
            return
    entries.append(new)


def rows() -> Iterator[tuple[str, Meaning, int, str]]:
    """Each cell of each file: its food (empty if each name is its own), meaning and names."""
    for path in sorted(DATA.glob("*.txt")):
        meaning = None
        for number, line in enumerate(fold(path.read_text(encoding="utf-8")).splitlines(), 1):
            try:
                if line.startswith("["):
                    meaning = _meaning(line.strip("[] "))
                elif line.strip() and not line.startswith("#"):
                    if meaning is None:
                        raise ValueError("names come before any [section]")
                    for food, languages, names in _cells(line.translate(_GAPS)):
                        yield food, meaning, languages, names
            except (KeyError, ValueError) as error:
                raise ValueError(f"{path.name}, line {number}: {error!r}") from error


def _cells(line: str) -> list[tuple[str, int, str]]:
    if line[2:3] == ":":
        return [("", LANGUAGES[line[:2]], _spell_out(line[3:]))]
    if "|" not in line:
        return [("", ANY_LANGUAGE, _spell_out(line))]
    cells = [_spell_out(cell) for cell in line.split("|")]
    food = singular(cells[0]).strip()
    return [(food, *cell) for cell in zip(LANGUAGES.values(), cells, strict=True)]


def _spell_out(names: str) -> str:
    """Turn "{rice/oat} milk" into "rice milk,oat milk"."""
    if "{" not in names:
        return names
    return ",".join(
        "".join(choice)
        for name in names.split(",")
        for choice in product(*(part.split("/") for part in _CHOICE.split(name)))
    )


def _meaning(heading: str) -> Meaning:
    kind, *clauses = (clause.split() for clause in heading.split(";"))
    said = {key: values for key, *values in clauses}
    has, made_with, usually, claim = (
        expand(said.pop(key, [])) for key in ("has", "made-with", "usually", "claim")
    )
    sources = frozenset(Kind[source.upper()] for source in said.pop("unless-from", []))
    nameable = said.pop("nameable", None) is not None or kind == ["role"]
    leads_on = said.pop("leads-on", None) is not None
    if said:
        raise KeyError(*said)
    name = kind[0].upper().replace("-", "_")
    return Meaning(Kind[name], has, made_with, usually, sources, claim, nameable, leads_on)
