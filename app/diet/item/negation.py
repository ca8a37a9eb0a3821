"""Which terms of one item a claim denies: "no onion or garlic", "wheat and gluten free".

A claim that reaches too far hides an ingredient, so it stops wherever there is doubt.
"""

from collections.abc import Sequence, Set
from typing import NamedTuple

from app.diet.item.terms import Term
from app.diet.vocabulary.meanings import Kind

NEGATIONS = frozenset({Kind.WITHOUT, Kind.FREE_FROM, Kind.FREE})
_JOINS = (Kind.AND, Kind.OR)


class Denials(NamedTuple):
    denied: Set[int]
    # Denied only if the item is a sentence of its own. Within a list, "sin gluten y huevo" may
    # be a claim followed by the last ingredient.
    denied_in_sentence: Set[int]
    active: Set[int]  # each "no" or "without" that denies something
    runs_on: Kind | None  # the claim that is still open at the end of the item
    runs_back: bool  # whether an "A and B free" reaches the item's start

    @property
    def is_claim(self) -> bool:
        return bool(self.denied or self.runs_on)


NO_DENIALS = Denials(frozenset(), frozenset(), frozenset(), None, False)


def find_denials(terms: Sequence[Term]) -> Denials:
    kinds = [term.meaning.kind for term in terms]
    denied: set[int] = set()
    in_sentence: set[int] = set()
    active: set[int] = set()
    runs_on, runs_back = None, False
    first_food = next((at for at, kind in enumerate(kinds) if kind <= Kind.FORM), len(kinds))
    last_food = max((at for at, kind in enumerate(kinds) if kind <= Kind.STAPLE), default=-1)
    for at, kind in enumerate(kinds):
        if kind is Kind.FREE and at and terms[at - 1].meaning.nameable:
            denied.add(at - 1)
            earlier = _names_before(terms, at - 1)
            # In "milk and gluten free oats" the milk is an ingredient.
            if earlier and earlier[-1] == first_food and last_food < at:
                in_sentence.update(earlier)
                runs_back = first_food == 0
        elif kind in (Kind.WITHOUT, Kind.FREE_FROM):
            leads = at < first_food
            certain, likely, is_open = _names_after(terms, at)
            denied.update(certain)
            active.update([at] if certain else [])
            in_sentence.update(likely if leads else ())
            runs_on = kind if leads and is_open else None
    return Denials(denied, in_sentence, active, runs_on, runs_back)


def _names_before(terms: Sequence[Term], at: int) -> list[int]:
    names = []
    while at > 1 and terms[at - 1].meaning.kind in _JOINS and terms[at - 2].meaning.nameable:
        at -= 2
        names.append(at)
    return names


def _names_after(terms: Sequence[Term], marker: int) -> tuple[list[int], list[int], bool]:
    """What a claim certainly denies, what it denies after "and", and whether it may go on."""
    certain: list[int] = []
    likely: list[int] = []
    names = certain
    expecting, joined = True, False
    for at in range(marker + 1, len(terms)):
        meaning = terms[at].meaning
        if meaning.kind in (Kind.ADDED, Kind.OF) or (meaning.kind is Kind.FORM and not expecting):
            continue
        if meaning.kind in _JOINS:
            expecting = joined = True
            if meaning.kind is Kind.AND:
                names = likely
        elif expecting and meaning.kind <= Kind.FORM and (meaning.nameable or names is certain):
            names.append(at)
            expecting = False
        elif meaning.kind is Kind.STAPLE and not expecting and not meaning.made_with:
            names.append(at)
        else:
            return certain, likely, False
    return certain, likely, not joined
