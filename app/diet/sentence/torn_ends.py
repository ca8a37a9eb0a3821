"""Signs, in its first and last words, that a text has lost its start or its end."""

from collections.abc import Iterator
from itertools import takewhile

from app.diet.findings import Span
from app.diet.item.mentions import Stance
from app.diet.parser import IN_LIST, Flaw, Node
from app.diet.vocabulary.meanings import Kind, Meaning

_WARNINGS = (Kind.FACTORY, Kind.DISCLAIMER)
_BEFORE_A_NAME = frozenset({Kind.AND, Kind.OR, Kind.WARNING})
_LONGEST_HALF_NAME = 3  # terms
_LEAST_FIRST_SHARE = 10  # per cent
_HAVE_A_STRENGTH = ("milk", "vinegar", "alcohol")  # their figure is not a share


def torn_start(first: Node) -> Iterator[tuple[Flaw, Span]]:
    """A list that starts "and salt", or with what cannot be its largest ingredient."""
    term = first.item.terms[0]
    runs_in = len(term.key) > 1 and term.meaning.kind in (Kind.AND, Kind.OR)
    if runs_in or _is_always_minor(term.meaning) or _has_small_share(first):
        yield Flaw.CUT_OFF, first.span


def torn_end(sentence: list[Node]) -> Iterator[tuple[Flaw, Span]]:
    """For the last sentence, if it has no full stop."""
    last = sentence[-1]
    if not last.after and (_leads_on(last) or _is_half_a_warning(sentence)):
        yield Flaw.CUT_OFF, last.span


def _is_always_minor(word: Meaning) -> bool:
    """A preservative, an antioxidant or an emulsifier, as against a sweetener."""
    return word.kind is Kind.ROLE and not word.usually.isdisjoint(("sulphite", "soya"))


def _has_small_share(node: Node) -> bool:
    is_small = node.item.is_food and 0 < (node.percent or 0) < _LEAST_FIRST_SHARE
    return is_small and node.item.traits.isdisjoint(_HAVE_A_STRENGTH)


def _leads_on(last: Node) -> bool:
    """As "sugar with", "made in a", "emulsifier" and "preservative: sodium" do."""
    *earlier, final = last.item.terms
    word = (earlier[-1] if earlier and final.key == "a" else final).meaning
    is_role = word.kind is Kind.ROLE and bool(word.usually) and last.before in IN_LIST
    is_half_a_name = not earlier and (is_role or "half-a-name" in word.has)
    return (word.leads_on and not word.is_thing) or is_half_a_name


def _is_half_a_warning(sentence: list[Node]) -> bool:
    last = sentence[-1]
    item = last.item
    first, final = item.terms[0].meaning, item.terms[-1].meaning
    if "hedge" in first.has and len(item.terms) <= 2 and not item.is_food:  # "May also"
        return last.before != ":"  # "Best before: May 2027"
    if final.kind in _WARNINGS:  # "Made in a factory that handles"
        return last.before == "." and not item.is_food and not item.denials.is_claim
    if "verb-last" in sentence[0].item.terms[0].meaning.has and final.is_thing:  # "Kann Soja"
        return not any(Kind.PROSE in node.item.kinds for node in sentence)
    if (item.opens or last.stance) is not Stance.WARNED or Kind.DISCLAIMER in item.kinds:
        return False
    # "Peut contenir des fruits" may have gone on "à coque".
    words = (term.meaning for term in reversed(item.terms))
    name = list(takewhile(lambda word: word.kind not in _BEFORE_A_NAME, words))
    is_whole = final.kind is Kind.PROSE or any(
        each.allergens or each.kind is Kind.FORM for each in name
    )
    return 0 < len(name) <= _LONGEST_HALF_NAME and not is_whole
