"""Claims that span several items: "Free from milk, egg and soya", "Cannot guarantee nut free"."""

from app.diet.item.items import claims_from
from app.diet.item.mentions import Stance
from app.diet.item.spelling import NUMBER
from app.diet.parser import Node
from app.diet.vocabulary.meanings import Kind

_STARTS = (".", "(")
_ENDS = (".", ")", "")
_JOINS = (Kind.AND, Kind.OR)
_QUALIFIERS = frozenset({Kind.FORM, Kind.PROSE, Kind.ADDED})


def apply_claims(sentence: list[Node]) -> frozenset[str]:
    """Mark what the sentence denies, and return the claims that it makes on its own."""
    if any(map(_disclaims, sentence)):
        for node in sentence:
            node.disclaimed = True
        return frozenset()
    for at, node in enumerate(sentence):
        if Kind.NOT in node.item.kinds:
            continue
        node.own_sentence = node.before in _STARTS
        if node.item.denials.runs_on and node.own_sentence:
            _deny(_named_after(sentence, at))
        elif node.item.denials.runs_back and node.after in _ENDS:
            _deny(_named_before(sentence, at))
    return _standalone_claims(sentence)


def _disclaims(node: Node) -> bool:
    """As "cannot guarantee" does, or the start of "not a gluten free, nut free factory"."""
    item = node.item
    is_cancelled = item.denials.is_claim and any(m.stance is Stance.UNSURE for m in item.mentions)
    return is_cancelled or Kind.DISCLAIMER in item.kinds


def _deny(nodes: list[Node]) -> None:
    for node in nodes:
        node.stance = Stance.DENIED


def _named_after(sentence: list[Node], first: int) -> list[Node]:
    """The rest of a claim's list, or nothing if it could as well be ingredients."""
    claim = sentence[first]
    if claim.after != ("," if claim.item.mentions else ":"):
        return []
    outright = claim.item.denials.runs_on is Kind.FREE_FROM or claim.after == ":"
    for at in range(first + 1, len(sentence)):
        node = sentence[at]
        if not _is_names(node):
            break
        joined = Kind.OR in node.item.kinds or (outright and Kind.AND in node.item.kinds)
        if joined or (outright and node.after in _ENDS and (node.after or claim.after == ":")):
            return sentence[first + 1 : at + 1]
        if node.after != ",":
            break
    return []


def _named_before(sentence: list[Node], last: int) -> list[Node]:
    for at in range(last - 1, -1, -1):
        node = sentence[at]
        if not _is_names(node) or node.after != ",":
            break
        if node.before == ".":
            return sentence[at : last + 1]
    return []


def _is_names(node: Node) -> bool:
    """Not "egg milk", where a line may have ended and the claim with it."""
    item = node.item
    is_run_on = len(item.mentions) > 1 and item.kinds.isdisjoint(_JOINS)
    return item.names_only and item.plain and not is_run_on


def _standalone_claims(sentence: list[Node]) -> frozenset[str]:
    """A claim speaks for other sentences only if its own has no ingredient or factory."""
    claims: set[str] = set()
    for node in sentence:
        item = node.item
        denied = node.stance is Stance.DENIED or (
            node.own_sentence
            and all(m.deniable or m.stance is Stance.DENIED for m in item.mentions)
        )
        # Other words may change its sense: "also available gluten free".
        wordy = item.unknown or item.kinds & _QUALIFIERS or _is_marked(node)
        if item.opens or (item.is_food and not denied) or (wordy and item.claims):
            return frozenset()
        claims |= item.claims
        if denied and not wordy:
            claims |= claims_from((each.meaning for each in item.mentions), sentence[0].item.traits)
    return frozenset(claims)


def _is_marked(node: Node) -> bool:
    """As a footnote is whose raised figure or letter was read as a plain one: "1 gluten free"."""
    first = node.item.terms[0].key
    return (len(first) == 1 or first == NUMBER or first.isdecimal()) and node.percent is None
