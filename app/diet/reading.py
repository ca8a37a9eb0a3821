"""What a whole label says: how it speaks of each item, how much of it there is, and its flaws."""

from dataclasses import dataclass

from app.diet.claims import apply_claims
from app.diet.findings import Span
from app.diet.items import NOTHING, Mention, Stance
from app.diet.parser import Flaw, Node, parse
from app.diet.rules import STRICT, rules
from app.diet.spelling import NUMBER
from app.diet.vocabulary import Kind

MAIN, MAJOR, MINOR = range(3)
_MAIN_PERCENT = 17.5
_MAJOR_PERCENT = 5
_MAJOR_PLACES = 3

_LISTED = Stance.LISTED


@dataclass(slots=True)
class Reading:
    nodes: list[Node]
    flaws: list[tuple[Flaw, Span | None]]
    traits: set[str]  # of everything that it lists
    claims: frozenset[str]  # made for the whole product
    sweet_from: int  # the offset from which it is known to be a sweet food

    def stance(self, node: Node, mention: Mention) -> Stance:
        stance = mention.stance or node.stance
        if mention.deniable and node.own_sentence:
            return Stance.DENIED
        if stance is Stance.DENIED and node.disclaimed:
            return Stance.WARNED
        return stance

    def is_spelled_out(self, at: int, mention: Mention) -> bool:
        """Whether the label says what this is made of, so that we need not assume."""
        node, meaning = self.nodes[at], mention.meaning
        parts = [part.item for part in node.parts or () if part.stance is not Stance.WARNED]
        heads_list = node.after == ":" and at + 1 < len(self.nodes)
        if heads_list:
            parts = [self.nodes[at + 1].item]
        foods = [part for part in parts if part.is_food and part.opens is not Stance.WARNED]
        if any("partial" in part.traits for part in parts):
            foods = []
        if meaning.kind is Kind.ROLE:
            return bool(foods or node.depth or min(node.item.kinds) < Kind.ROLE)
        if meaning.unless_from:
            if mention.sourced or any(meaning.unless_from & part.kinds for part in foods):
                return True
            if Kind.ROLE in meaning.unless_from and self._has_role(at):
                return True
            if meaning.kind is not Kind.DISH:
                return False
        # "Pesto (milk)" declares an allergen and "stock (chicken)" a flavour; neither is a recipe.
        listed = len(foods) > 1 or any(Kind.AND in part.kinds for part in foods)
        return (listed and not all(part.allergens_only for part in foods)) or (
            heads_list and any(not part.opens for part in foods)
        )

    def _has_role(self, at: int) -> bool:
        """As in "colour: caramel", "colour (caramel)" or "colour caramel"."""
        node = self.nodes[at]
        near = (node, node.parent, self.nodes[at - 1] if node.before == ":" else None)
        return any(each and Kind.ROLE in each.item.kinds for each in near)


def amount(node: Node) -> int:
    """MAIN, MAJOR or MINOR: by a stated percentage, or else by the place in the list."""
    percent = node.item.percent
    if percent is not None and percent < _MAJOR_PERCENT:
        return MINOR
    top = node
    while top.parent:
        top = top.parent
    percent = top.item.percent
    if percent is None:
        return MAIN if top.rank == 0 else MAJOR if top.rank < _MAJOR_PLACES else MINOR
    return MAIN if percent >= _MAIN_PERCENT else MAJOR if percent >= _MAJOR_PERCENT else MINOR


def read(text: str) -> Reading:
    parsed = parse(text)
    reading = Reading(parsed.nodes, parsed.flaws, set(), NOTHING, len(text))
    first = 0
    ranks = _Ranks()
    for at, node in enumerate(parsed.nodes):
        if at and node.before == "." and not node.depth:
            _read_sentence(reading, parsed.nodes[first:at], ranks)
            first = at
    _read_sentence(reading, parsed.nodes[first:], ranks)
    if parsed.nodes:
        reading.flaws += [(Flaw.CUT_OFF, node.span) for node in _torn_ends(parsed.nodes)]
    if not ranks.any_listed:
        reading.flaws.append((Flaw.NO_LIST, None))
    return reading


def _torn_ends(nodes: list[Node]) -> list[Node]:
    """A list that starts "and salt", or that stops on a letter that is not a vitamin's."""
    first, last = nodes[0], nodes[-1]
    torn = [first] if first.item.leads_on else []
    if (
        len(nodes) > 1
        and not last.after
        and len(last.item.words) == 1
        and last.item.words != NUMBER
    ):
        before = nodes[-2].item.kinds
        if Kind.ADDITIVE not in before and not before <= _MERE_LETTERS:
            torn.append(last)
    return torn


@dataclass(slots=True)
class _Ranks:
    next: int = 0
    any_listed: bool = False


def _read_sentence(reading: Reading, sentence: list[Node], ranks: _Ranks) -> None:
    is_list = True
    if not all(node.item.plain for node in sentence):
        is_list = not any("nutrition" in node.item.traits for node in sentence[:2])
        _set_stances(sentence)
        reading.claims |= apply_claims(sentence)
        _find_flaws(reading, sentence)
    for node in sentence:
        item, parent = node.item, node.parent
        if not item.plain:
            _soften_by_claims(node)
            if Kind.MINOR in item.kinds and not node.depth:
                ranks.next = _MAJOR_PLACES
            elif Kind.HEADING in item.kinds and node.after == ":" and not node.depth:
                ranks.next = 0
        if parent:
            node.softeners |= parent.item.claims | (parent.softeners - _explanations(parent))
            if item.names_only and not item.opens:
                node.softeners |= parent.item.explains
        node.rank = ranks.next
        stance = item.opens or node.stance
        if stance is Stance.DECLARED and item.names_only:
            node.softeners |= _explained_so_far(reading)
        elif item.is_food and node.stance is not Stance.DENIED:
            reading.traits |= item.traits
            reading.traits |= item.claims
            if "sweet" in item.traits and ranks.next < _MAJOR_PLACES:
                reading.sweet_from = min(reading.sweet_from, node.offset)
            if is_list and node.stance is _LISTED and (not item.opens or _lists_food(node)):
                ranks.any_listed = True
            if node.depth or node.before == ")" or stance is Stance.WARNED:
                continue
            if node.after != ":":
                ranks.next += 1
            elif Kind.DISH in item.kinds:
                ranks.next = 0
        else:
            reading.traits |= item.traits


def _lists_food(node: Node) -> bool:
    foods = (each for each in node.item.mentions if each.meaning.kind <= Kind.STAPLE)
    return any(each.stance in (None, _LISTED) for each in foods)


def _explanations(node: Node) -> frozenset[str]:
    return node.parent.item.explains if node.parent else NOTHING


def _soften_by_claims(node: Node) -> None:
    """A claim covers its own item, and in "oats (gluten free)" the item before the bracket."""
    item = node.item
    if node.disclaimed or not item.claims:
        return
    node.softeners |= item.claims
    if (
        node.parent
        and not item.is_food
        and not item.opens
        and Kind.AND not in node.parent.item.kinds
    ):
        node.parent.softeners |= item.claims


def _explained_so_far(reading: Reading) -> frozenset[str]:
    """ "Contains milk" after butter is that butter. Nothing explains away a declared allergen."""
    known = rules()
    return frozenset(
        name
        for name in reading.traits
        if known[name].replaces
        and (known[name].frees or not any(_is_strict(old) for old in known[name].replaces))
    )


def _is_strict(name: str) -> bool:
    return not STRICT.isdisjoint(rules()[name].conditions)


def _set_stances(sentence: list[Node]) -> None:
    """Carry each "contains" and "may contain" to the end of its bracket or of its allergens."""
    stances = [_LISTED]  # the open stance at each depth
    warned: list[Node] = []
    for node in sentence:
        item = node.item
        del stances[node.depth + (node.before != "(") or 1 :]
        stances += stances[-1:] * (node.depth + 1 - len(stances))
        stance = stances[-1]
        if stance is not _LISTED and node.before in ",;." and item.is_food:
            if not item.allergens_only or node.before == ".":
                stance = _LISTED
                # The list has resumed, and nothing shows where: "may contain nuts, milk, sugar".
                while warned:
                    warned.pop().stance = Stance.UNSURE
            elif stance is Stance.WARNED and (Kind.FORM in item.kinds or item.percent):
                stance = Stance.UNSURE
            elif stance is Stance.WARNED:
                warned.append(node)
        node.stance = stance
        if item.opens is Stance.WARNED and node.before in ",;" and node.after == ",":
            # Mid-list, what follows "may contain nuts," could be the next ingredient.
            stance = Stance.UNSURE if item.is_food and stance is _LISTED else Stance.WARNED
        elif item.opens:
            stance = item.opens
        stances[-1] = stance


def _find_flaws(reading: Reading, sentence: list[Node]) -> None:
    prose = False
    for node in sentence:
        item = node.item
        if item.plain:
            continue
        for start, end in item.unknown:
            reading.flaws.append((Flaw.UNRECOGNISED, (node.offset + start, node.offset + end)))
        if item.dangling and not node.continues and not (prose and node.after):
            reading.flaws.append((Flaw.CUT_OFF, node.span))
        if not item.unknown and not prose and _says_nothing(node):
            reading.flaws.append((Flaw.UNRECOGNISED, node.span))
        prose = prose or (node.before == "." and Kind.PROSE in item.kinds and not item.is_food)


def _says_nothing(node: Node) -> bool:
    """Whether an item of known words stands where an ingredient should, and names no food."""
    item = node.item
    if Kind.HEADING in item.kinds and node.after not in (":", "(") and Kind.PROSE not in item.kinds:
        return item.words.endswith("ingredient") and node.before in ",;" and not node.depth
    if max(item.kinds) > Kind.NOT or item.mentions and item.is_food and not item.suspect:
        return False
    if item.suspect:
        return node.before != "." or node.after not in (".", "") or Kind.PROSE not in item.kinds
    if node.after in ("(", ":") or node.before == ")" or item.kinds <= _MERE_LETTERS:
        return False
    if item.words.count(" ") > 1 and Kind.PROSE in item.kinds:
        return False
    # "Cultured, pasteurised milk" may open a list, but "powder" may not.
    in_list = node.before in ",;" or (node.after == "," and Kind.FORM in item.kinds)
    return in_list and (not node.depth or (Kind.FORM in item.kinds and node.before == ","))


_MERE_LETTERS = frozenset({Kind.LETTER, Kind.AND, Kind.OR, Kind.OF})
