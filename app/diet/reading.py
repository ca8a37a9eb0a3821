"""What a whole label says: how it speaks of each item, how much of it there is, and its flaws."""

from dataclasses import dataclass, field
from functools import lru_cache
from itertools import zip_longest

from app.diet.findings import Span
from app.diet.item.mentions import Mention, Stance
from app.diet.parser import MAX_CHARACTERS, Flaw, Node, parse
from app.diet.sentence.claims import apply_claims
from app.diet.sentence.flaws import flaws_in_sentence
from app.diet.sentence.lists import could_be_list
from app.diet.sentence.partial_lists import only_a_part
from app.diet.sentence.scopes import set_stances
from app.diet.sentence.surroundings import has_american_address, mark_small_print, mark_title
from app.diet.sentence.torn_ends import torn_end, torn_start
from app.diet.sentence.unnamed import left_unnamed
from app.diet.vocabulary.meanings import NOTHING, Kind
from app.diet.vocabulary.rules import STRICT, rules

MAIN, MAJOR, MINOR = range(3)
_MAIN_PERCENT = 17.5
_MAJOR_PERCENT = 5
_MAJOR_PLACES = 3
_LONGEST_CACHED = 2000


@dataclass(slots=True)
class Reading:
    """Once `read` has returned one it is shared, and nothing may change it."""

    text: str
    nodes: list[Node]
    flaws: list[tuple[Flaw, Span | None]]
    traits: set[str] = field(default_factory=set)  # of everything that it lists
    claims: frozenset[str] = NOTHING  # made for the whole product
    footnotes: frozenset[tuple[str, frozenset[str]]] = frozenset()  # each sign and its claims
    sweet_from: int = MAX_CHARACTERS  # the offset from which it is known to be a sweet food
    has_list: bool = False
    leading: list[Node] = field(default_factory=list)  # the ingredients in the first places
    places: int = 0  # how many the current list has filled

    def quote(self, span: Span) -> str:
        return " ".join(self.text[span[0] : span[1]].replace("_", "").split())


def read(text: str) -> Reading:
    """A reading depends on the text alone, so those of the latest labels are kept."""
    return (_cached if len(text) <= _LONGEST_CACHED else _read)(text)


def _read(text: str) -> Reading:
    parsed = parse(text)
    reading = Reading(text, parsed.nodes, parsed.flaws)
    mark_title(parsed.nodes)
    previous = None
    for sentence in parsed.sentences:
        if previous and reading.has_list:
            mark_small_print(sentence, previous)
        _read_sentence(reading, sentence)
        previous = sentence[-1]
    if parsed.nodes:
        reading.flaws += torn_start(parsed.nodes[0])
        reading.flaws += torn_end(parsed.sentences[-1])
        reading.flaws += only_a_part(parsed.nodes)
    if len(parsed.sentences) > 1 and has_american_address(text, parsed.sentences[1]):
        reading.traits.add("american")
    if "savoury" not in reading.traits:
        reading.sweet_from = _sweet_from(reading)
    if not reading.has_list:
        reading.flaws.append((Flaw.NO_LIST, None))
    return reading


_cached = lru_cache(maxsize=2048)(_read)


def stance_of(node: Node, mention: Mention) -> Stance:
    if mention.deniable and node.own_sentence:
        return Stance.DENIED
    stance = mention.stance or node.stance
    return Stance.WARNED if node.disclaimed and stance is Stance.DENIED else stance


def amount(node: Node) -> int:
    """MAIN, MAJOR or MINOR: by a stated percentage, or else by the place in the list."""
    if node.percent is not None and node.percent < _MAJOR_PERCENT:
        return MINOR
    top = node.top or node
    if top.percent is None:
        return MAIN if top.place == 0 else MAJOR if top.place < _MAJOR_PLACES else MINOR
    return (
        MAIN if top.percent >= _MAIN_PERCENT else MAJOR if top.percent >= _MAJOR_PERCENT else MINOR
    )


def _read_sentence(reading: Reading, sentence: list[Node]) -> None:
    is_first = sentence[0] is reading.nodes[0]
    starts_list = not reading.has_list and could_be_list(sentence, is_first=is_first)
    if unusual := [node.item for node in sentence if not node.item.plain]:
        if any(item.opens for item in unusual):
            set_stances(sentence)
        if any(item.denials.is_claim for item in unusual):
            _take_claims(reading, sentence, apply_claims(sentence))
        reading.flaws += flaws_in_sentence(sentence)
        reading.flaws += left_unnamed(sentence)

    listed = Stance.LISTED
    for node in sentence:
        item = node.item
        if node.parent:
            _inherit_softeners(node, node.parent)
        if not (item.plain and node.stance is listed) and not _read_statement(reading, node):
            continue
        node.place = reading.places
        if starts_list and not node.outside_list:
            reading.has_list, starts_list = True, False
        if item.traits:
            reading.traits |= item.traits
        if reading.places <= _MAJOR_PLACES:
            reading.leading.append(node)
        if not node.depth and node.before != ")":
            if node.after != ":":
                reading.places += 1
            elif Kind.DISH in item.kinds:
                reading.places = 0


def _sweet_from(reading: Reading) -> int:
    """Sugar is a seasoning just before the salt, or after the oil of a salted snack."""
    is_fried = False
    for node, following in zip_longest(reading.leading, reading.leading[1:]):
        traits = node.item.traits
        if node.place < _MAJOR_PLACES and "sweet" in traits:
            is_salted = is_fried or (following and "salt" in following.item.traits)
            if not (is_salted and node.place):
                return node.offset
        if node.place == 1 and "fat" in traits and "salt" in reading.traits:
            is_fried = Kind.CROP in reading.leading[0].item.kinds
    return MAX_CHARACTERS


def _take_claims(reading: Reading, sentence: list[Node], claims: frozenset[str]) -> None:
    """They are for the whole product, unless they are a footnote to some of its ingredients."""
    sign = sentence[0].signs
    if not sentence[0].is_footnote:
        reading.claims |= claims
    elif len(sign) == 1 and (sign, claims) not in reading.footnotes:
        reading.footnotes |= {(sign, claims)}
        reading.traits |= claims
        for node in reading.nodes:
            if sign in node.signs:
                node.softeners |= claims


def _read_statement(reading: Reading, node: Node) -> bool:
    """Take in an item that is more than a plain ingredient. Returns whether it lists one too."""
    item = node.item
    if Kind.MINOR in item.kinds and not node.depth:
        reading.places = _MAJOR_PLACES
    elif Kind.HEADING in item.kinds and node.after == ":" and not node.depth:
        reading.places = 0
    node.place = reading.places
    if item.claims and not node.disclaimed:
        _soften_by_claims(reading, node)

    stance = item.opens or node.stance
    if stance is Stance.DECLARED and item.names_only:
        if not item.traits.isdisjoint(reading.traits):
            node.softeners |= frozenset(filter(_explains_declaration, reading.traits))
    elif stance <= Stance.DECLARED:
        reading.traits |= item.traits
    return any(
        mention.meaning.kind <= Kind.ROLE and stance_of(node, mention) is Stance.LISTED
        for mention in item.mentions
    )


def _soften_by_claims(reading: Reading, node: Node) -> None:
    """A claim covers its own item, and in "oats (gluten free)" the item before the bracket."""
    item, parent = node.item, node.parent
    if node.is_footnote and node.before != "." and not (parent and node.signs in parent.signs):
        return
    if item.is_food:
        node.softeners |= item.claims
    elif parent and not item.opens and Kind.AND not in parent.item.kinds:
        parent.softeners |= item.claims
    else:
        return
    reading.traits |= item.claims


def _inherit_softeners(node: Node, parent: Node) -> None:
    """Claims reach every part of a food. "Butter" explains only a bare "(milk)" just inside it."""
    if parent.softeners:
        node.softeners = frozenset(name for name in parent.softeners if rules()[name].frees)
    if parent.item.explains and node.item.names_only and not node.item.opens:
        node.softeners |= parent.item.explains


def _explains_declaration(name: str) -> bool:
    """After butter, "contains milk" is that butter. Only a claim explains an allergen, though."""
    rule = rules()[name]
    affected = (condition for old in rule.replaces for condition in rules()[old].conditions)
    return bool(rule.replaces) and (bool(rule.frees) or STRICT.isdisjoint(affected))
