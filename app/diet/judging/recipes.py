"""Whether a label says what something is made of, so that we need not assume the usual recipe."""

from itertools import takewhile

from app.diet.item.items import Item
from app.diet.item.mentions import Mention, Stance
from app.diet.parser import Node
from app.diet.vocabulary.meanings import Kind, Meaning

_PARTS_TO_READ = 12
_AGENTS = frozenset({Kind.ADDITIVE, Kind.STAPLE, Kind.FORM})
_SOLIDS = frozenset({"cocoa", "fat", "milk"})  # what the law has a chocolate state
_ADDED_IN_TRACES = ("flavour", "lecithin")
_BASES = frozenset({Kind.CROP, Kind.DAIRY, Kind.STAPLE})
_BARE_FOODS = frozenset({Kind.AND, Kind.CROP, Kind.MEAT, Kind.FRUIT, Kind.FOOD, Kind.STAPLE})
_INITIALS = frozenset({Kind.LETTER, Kind.AND, Kind.OR})
_SMALL_SHARE = 15  # per cent
_ROUNDING = 0.9


def is_spelled_out(nodes: list[Node], at: int, mention: Mention) -> bool:
    node, meaning = nodes[at], mention.meaning
    if mention.sourced or _is_remark(node, mention, is_first=not at):
        return True
    listed = _parts(nodes, at)
    parts = [part.item for part in listed]
    if meaning.kind is Kind.ROLE:
        if "sulphite" in meaning.usually and _lacks_its_own_agent(node, parts):
            return False
        return bool(parts) or _has_agent(node)
    if meaning.unless_from:
        # Only the first part: "flour (calcium, soya)" is still wheat.
        if parts and _is_source(parts[0], meaning):
            return True
        if Kind.ROLE in meaning.unless_from and _has_role(nodes, at):
            return True
        if meaning.kind is not Kind.DISH:
            return False
    # "Pesto (salt, preservative: E202)" does not say what is preserved.
    foods = [part.item for part in listed if not _is_additive(part, listed)]
    if not parts or (meaning.kind is Kind.DISH and _are_no_recipe(foods, meaning)):
        return False
    # "Pasta (tomato, spinach)" names flavours, and "pasta in sauce (…)" describes the sauce.
    if meaning.made_with:
        has_base = any(_is_base(part, "wheat" in meaning.made_with) for part in foods)
        too_few = len(parts) <= 2 and not meaning.made_with.isdisjoint(("egg", "milk"))
        if not has_base or too_few or _is_served_with(node.item):
            return False
    if len(parts) == 1 and Kind.AND not in parts[0].kinds:
        return False
    if node.after == ":":
        return True
    # "Pesto (milk, nuts)" declares allergens, and "stock (chicken, beef)" names flavours.
    are_few = len(parts) <= 2 or all(Kind.MEAT in part.kinds for part in parts)
    are_flavours = are_few and all(_is_flavour(part, meaning) for part in parts)
    return not are_flavours and not all(part.allergens_only for part in parts)


def _is_additive(part: Node, among: list[Node]) -> bool:
    """By its name, or by the job that stands before it: "thickeners: pectin, cornflour"."""
    item, place = part.item, among.index(part)
    if part.before == ":" and place and Kind.ROLE in among[place - 1].item.kinds:
        return True
    if Kind.ROLE in among[0].item.kinds and "extracted" in item.traits:
        return True
    is_named = not item.kinds.isdisjoint((Kind.ROLE, Kind.ADDITIVE))
    return Kind.AND not in item.kinds and (is_named or not item.traits.isdisjoint(_ADDED_IN_TRACES))


def _are_no_recipe(parts: list[Item], dish: Meaning) -> bool:
    """Salt water can be a glaze, of which we expect nothing, but it cannot be a pesto."""
    if "salt-based" in dish.has:
        return not parts
    fillers = ("salt",) if dish.usually == {"opaque"} else ("salt", "water")
    foods = (each.meaning for part in parts for each in part.mentions if each.meaning.is_food)
    return not any(food.has.isdisjoint(fillers) for food in foods)


def _is_source(part: Item, whole: Meaning) -> bool:
    """A starch, an oil or a lecithin is added to flour, and is not what it was milled from."""
    is_added = bool(whole.made_with) and "extracted" in part.traits
    return not is_added and not whole.unless_from.isdisjoint(part.kinds)


def _is_remark(node: Node, mention: Mention, *, is_first: bool) -> bool:
    """As in "see base of pack" or "Dark chocolate contains 70% cocoa solids", after the list."""
    if node.in_title:  # the list that follows is its recipe
        return not mention.meaning.made_with
    if node.is_nutrient:
        return "protein" in mention.meaning.has
    if node.in_advice:
        return mention.meaning.usually == {"opaque"} and not mention.meaning.made_with
    if is_first:
        return False
    is_subject = node.before == "." and mention.stance is None and Kind.CONTAINS in node.item.kinds
    return is_subject and "cocoa" in mention.meaning.has and bool(_stated(node.item) & _SOLIDS)


def _stated(item: Item) -> set[str]:
    stated = (each.meaning for each in item.mentions if each.stance is Stance.DECLARED)
    return {trait for meaning in stated for trait in meaning.has}


def _parts(nodes: list[Node], at: int) -> list[Node]:
    """The foods in an item's brackets or after its colon, unless they are only examples."""
    node = nodes[at]
    listed = [nodes[part] for part in node.parts[:_PARTS_TO_READ]] if node.parts else []
    if node.after == ":":
        for later in nodes[at + 1 : at + _PARTS_TO_READ]:
            listed.append(later)
            if later.after == ".":
                break
    if not listed or _starts_examples(listed[0]):
        return []
    foods = [
        part
        for part in listed
        if part.item.is_food and (part.item.opens or part.stance) is Stance.LISTED
    ]
    return [] if _fall_short(foods, node) else foods


def _fall_short(parts: list[Node], whole: Node) -> bool:
    """Whether their shares leave room for others, as in "cereals (4% rice)".

    A group's parts give their shares of the product, so with no total only small ones show it.
    """
    if Kind.ROLE in whole.item.kinds or not all(part.percent for part in parts):
        return False
    total = whole.percent or (100 if Kind.DISH in whole.item.kinds else _SMALL_SHARE)
    return sum(part.percent or 0 for part in parts) < total * _ROUNDING


def _starts_examples(first: Node) -> bool:
    """As in "(with rice)" and "(e.g. rice)". In "pesto: 12%, salt" the parts never start."""
    item, word = first.item, first.item.terms[0].meaning
    is_amount = first.before == ":" and first.after == "," and item.kinds == {Kind.LETTER}
    is_abbreviation = first.after == "." and item.kinds <= _INITIALS and item.words.isalpha()
    leads_on = word.leads_on and not word.is_thing
    return "partial" in item.traits or leads_on or is_abbreviation or is_amount


def _is_flavour(part: Item, dish: Meaning) -> bool:
    """As in "bread (oat and barley)", "sausage (pork and leek)" and "filling (lemon, lime)"."""
    if dish.made_with:
        return part.kinds <= {Kind.AND, Kind.CROP}
    is_tasty = Kind.FRUIT in part.kinds or "savoury" in part.traits
    return is_tasty and part.kinds <= _BARE_FOODS and "salt" not in part.traits


def _has_agent(node: Node) -> bool:
    """Whether an additive is named: "sorbic acid (preservative)", not "juice with preservative"."""
    words = [term.meaning for term in node.item.terms]
    before = list(takewhile(lambda word: not (word.kind is Kind.ROLE and word.usually), words))
    for word in reversed(before):
        if word.is_thing:
            break
        if "with" in word.has or word.kind in (Kind.AND, Kind.CONTAINS):
            return any(later.kind in _AGENTS for later in words[len(before) :])
    return bool(_agents_beside(node))


def _lacks_its_own_agent(node: Node, parts: list[Item]) -> bool:
    """As in "preservative and colour (E102)" and "starch (preservative)". No starch preserves."""
    beside = (mention.meaning for mention in (parts[0] if parts else node.item).mentions)
    agents = [word for word in beside if word.kind is not Kind.ROLE]
    if agents and all("half-a-name" in word.has for word in agents):  # "preservative: sodium"
        return True
    if parts:
        named = sum(len(part.mentions) for part in parts)
        return Kind.AND in node.item.kinds and named < len(node.item.mentions)
    return _agents_beside(node) == {Kind.STAPLE}


def _agents_beside(node: Node) -> frozenset[Kind]:
    """In the item itself, or in the one whose brackets hold it."""
    near = node.item.kinds | node.parent.item.kinds if node.parent else node.item.kinds
    return _AGENTS & near


def _is_base(part: Item, of_dough: bool) -> bool:
    """Whether a dish could be built on this, as dough is on a flour or a starch but not on oil."""
    if of_dough:
        is_flour = any("wheat" in mention.meaning.made_with for mention in part.mentions)
        is_starchy = is_flour or Kind.CROP in part.kinds or "extracted" in part.traits
        return is_starchy and "fat" not in part.traits
    return not _BASES.isdisjoint(part.kinds)


def _has_role(nodes: list[Node], at: int) -> bool:
    """As in "colour: caramel", "colour (caramel)" or "colour caramel"."""
    node = nodes[at]
    near = (node, node.parent, nodes[at - 1] if node.before == ":" else None)
    return any(each and Kind.ROLE in each.item.kinds for each in near)


def _is_served_with(item: Item) -> bool:
    last = item.mentions[-1].meaning
    is_other_dish = last.kind is Kind.DISH and not last.made_with and "sweet" not in last.has
    return is_other_dish or Kind.AND in item.kinds
