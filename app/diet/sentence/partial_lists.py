"""Signs that a list, though it starts and ends cleanly, is of only a part of the food."""

from collections.abc import Iterator
from itertools import dropwhile

from app.diet.findings import Span
from app.diet.item.mentions import Stance
from app.diet.item.spelling import NUMBER
from app.diet.parser import Flaw, Node
from app.diet.vocabulary.meanings import Kind

# Per cent. Lists leave out some water and are not always in order, so there is room to spare.
_LEAST_TOTAL = 66
_HAVE_A_STRENGTH = ("milk", "vinegar", "alcohol", "cocoa")  # their figure may be no share
_FRENCH_FAT = "mg"  # "15% MG" is matière grasse


def only_a_part(nodes: list[Node]) -> Iterator[tuple[Flaw, Span]]:
    """As in "Filling: apples, sugar" and "Rice 35%, chicken 15%"."""
    if not (first := next(_entries(nodes), None)):
        return
    if _has_only_components(nodes) or (_share(first) and _greatest_total(nodes) < _LEAST_TOTAL):
        yield Flaw.PARTIAL, first.span


def _has_only_components(nodes: list[Node]) -> bool:
    """What follows "Filling:" is taken to be in the filling, up to a full stop or a new heading."""
    in_component = False
    for node in _entries(nodes, with_parts=True):
        if "component" in node.item.traits:
            in_component = node.after == ":"
        elif not in_component or node.before == "." or _is_heading(node):
            return False
    return True


def _greatest_total(nodes: list[Node]) -> float:
    """In falling order, an ingredient with no share is at most the last share stated."""
    total, most = 0.0, 100.0
    for node in _entries(nodes):
        most = _share(node) or most
        total += most
    return total


def _entries(nodes: list[Node], *, with_parts: bool = False) -> Iterator[Node]:
    """Headings and ingredients, outside brackets. One under a heading needs a share of its own."""
    under_heading = False
    for node in nodes:
        if node.depth:
            continue
        under_heading = under_heading and node.before not in (".", ";")
        if _is_heading(node):
            under_heading = True
            yield node
        elif _is_ingredient(node) and (with_parts or node.percent or not under_heading):
            yield node


def _is_heading(node: Node) -> bool:
    return node.after == ":" and (Kind.DISH in node.item.kinds or "component" in node.item.traits)


def _is_ingredient(node: Node) -> bool:
    """Not "contains sulphites", nor a nutrition table's "fat 3g"."""
    item = node.item
    is_statement = item.opens not in (None, Stance.LISTED) or node.stance is not Stance.LISTED
    is_nutrient = node.before == "." and "fat" in item.traits and item.terms[-1].key == NUMBER
    return item.is_food and not (is_statement or is_nutrient or node.outside_list)


def _share(node: Node) -> float | None:
    if node.percent is None or not node.item.traits.isdisjoint(_HAVE_A_STRENGTH):
        return None
    # "Beef 15% fat" gives no share, but "oil 2%" and "2% oil" do.
    after_figure = dropwhile(lambda term: term.key != NUMBER, node.item.terms[1:])
    is_fat = any("fat" in term.meaning.has or term.key == _FRENCH_FAT for term in after_figure)
    return None if is_fat else node.percent
