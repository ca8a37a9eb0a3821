"""What a name can mean: its kind, its rules and its languages."""

from dataclasses import dataclass, field
from enum import IntEnum, auto

from app.diet.conditions import Condition
from app.diet.vocabulary.rules import STRICT, rules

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
    asks: frozenset[str] = field(init=False)  # the circumstances on which its rules depend
    is_food: bool = field(init=False)
    is_thing: bool = field(init=False)  # a food, or a form of one

    def __post_init__(self) -> None:
        known = rules()
        self.traits = self.has | self.made_with | self.usually
        self.conditions = frozenset(c for name in self.traits for c in known[name].conditions)
        self.softens = frozenset(name for name in self.has if known[name].replaces)
        certain = (known[name] for name in self.has | self.made_with)
        self.allergens = STRICT & {c for r in certain if r.verdict == "avoid" for c in r.conditions}
        self.asks = NOTHING.union(*(known[name].when for name in self.traits))
        self.is_food = self.kind <= Kind.ROLE
        self.is_thing = self.kind <= Kind.FORM
