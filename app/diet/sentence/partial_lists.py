"""Signs that a list, though it starts and ends cleanly, is of only a part of the food."""

from collections.abc import Iterator

from app.diet.findings import Span
from app.diet.item.mentions import Stance
from app.diet.parser import Flaw, Node
from app.diet.vocabulary.meanings import Kind

# Per cent. Lists leave out some water and are not always in order, so there is room to spare.
_LEAST_TOTAL = 66
_HAVE_A_STRENGTH = ("milk", "vinegar", "alcohol", "cocoa", "fat")  # their figure may be no share


def only_a_part(nodes: list[Node]) -> Iterator[tuple[Flaw, Span]]:
    """As in "Filling: apples, sugar" and "Rice 35%, chicken 15%"."""
    if not (first := next(_entries(nodes), None)):
        return
    is_component = all("component" in node.item.traits for node in _entries(nodes))
    if is_component or (_share(first) and _greatest_total(nodes) < _LEAST_TOTAL):
        yield Flaw.PARTIAL, first.span


def _entries(nodes: list[Node]) -> Iterator[Node]:
    """The ingredients of the food itself, without those in brackets or under a dish's heading."""
    under_heading = False
    for node in nodes:
        item = node.item
        if node.depth:
            continue
        under_heading = under_heading and node.before not in (".", ";")
        is_heading = node.after == ":" and (Kind.DISH in item.kinds or "component" in item.traits)
        is_listed = item.is_food and node.stance is Stance.LISTED and not node.outside_list
        if is_heading or (is_listed and (node.percent or not under_heading)):
            yield node
        under_heading = under_heading or is_heading


def _greatest_total(nodes: list[Node]) -> float:
    """In falling order, an ingredient with no share is at most the last share stated."""
    total, most = 0.0, 100.0
    for node in _entries(nodes):
        most = _share(node) or most
        total += most
    return total


def _share(node: Node) -> float | None:
    return node.percent if node.item.traits.isdisjoint(_HAVE_A_STRENGTH) else None
