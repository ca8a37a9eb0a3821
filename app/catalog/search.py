"""Finding products by name and brand. Only servable ones are offered."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from app.catalog import fulltext
from app.catalog.fulltext import Match
from app.catalog.models import Product
from app.catalog.names import MAX_NAME_LENGTH, words_of
from app.core.database import db

# However many products match, this many are ranked.
CANDIDATES = 100
MAX_WORDS = 8
TELLING_WORDS = 3
FILLER = frozenset(
    words_of(
        "and with the for free organic original classic new aux avec des les sans bio und mit ohne"
        " con sin del los senza alla della met van zonder gluten lactose"
    )
)


class Hit(NamedTuple):
    barcode: str
    name: str
    brand: str


def search(words: str, limit: int = 20) -> list[Hit]:
    """Products in which each typed word begins a word of the name or brand, best first."""
    typed = list(dict.fromkeys(words_of(words[:MAX_NAME_LENGTH])))[:MAX_WORDS]
    if not typed:
        return []
    # Whole words are the best matches. Most often only the last word is unfinished.
    found = _matches(typed, []) | _matches(typed[:-1], typed[-1:])
    if len(found) < limit and typed[1:]:
        found |= _matches([], typed)

    def distance(match: Match) -> tuple[int, bool, int]:
        held = match.words.split()
        unfinished = sum(word not in held for word in typed)
        return unfinished, not match.words.startswith(typed[0]), len(match.words)

    return [Hit(*match[:3]) for match in sorted(found, key=distance)[:limit]]


def similar(barcode: str, limit: int = 20) -> list[Hit]:
    """Other products whose names share the most with this one's, brand and size aside."""
    product = db.session.get(Product, barcode)
    if product is None:
        return []
    name = [word for word in words_of(product.name) if word.isalpha() and len(word) > 2]
    dull = FILLER.union(words_of(product.brand))
    telling = list(dict.fromkeys([word for word in name if word not in dull] or name))
    # An English name ends with what the food is: "dark chocolate digestives".
    keys = telling[::-1][:TELLING_WORDS]
    found: dict[Match, None] = {}
    for some in (some for count in range(len(keys), 0, -1) for some in combinations(keys, count)):
        found |= _matches(some, [])
        if len(found) > limit:
            break
    others = [match for match in found if match.barcode != barcode]
    others.sort(key=lambda match: -len(set(telling).intersection(match.words.split())))
    return [Hit(*match[:3]) for match in others[:limit]]


def _matches(whole: Sequence[str], begun: Sequence[str]) -> dict[Match, None]:
    """As a set that keeps its order."""
    return dict.fromkeys(fulltext.matches(db.session.connection(), whole, begun, CANDIDATES))
