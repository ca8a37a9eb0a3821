"""What a person can ask us to check. Importing this does not load the vocabulary."""

from collections.abc import Iterable
from enum import StrEnum

from app.core.errors import Refusal


class Condition(StrEnum):
    IBS = "ibs"
    COELIAC = "coeliac"
    LACTOSE = "lactose"
    REFLUX = "reflux"
    GLUTEN = "gluten"
    CRUSTACEANS = "crustaceans"
    EGGS = "eggs"
    FISH = "fish"
    PEANUTS = "peanuts"
    SOYBEANS = "soybeans"
    MILK = "milk"
    NUTS = "nuts"
    CELERY = "celery"
    MUSTARD = "mustard"
    SESAME = "sesame"
    SULPHITES = "sulphites"
    LUPIN = "lupin"
    MOLLUSCS = "molluscs"

    @property
    def label(self) -> str:
        return _LABELS.get(self) or self.capitalize()


class Fodmap(StrEnum):
    FRUCTANS = "fructans"
    GOS = "gos"
    LACTOSE = "lactose"
    FRUCTOSE = "fructose"
    POLYOLS = "polyols"

    @property
    def label(self) -> str:
        return {"gos": "GOS", "fructose": "Excess fructose"}.get(self) or self.capitalize()


_LABELS = {
    Condition.IBS: "IBS (low FODMAP)",
    Condition.COELIAC: "Coeliac disease",
    Condition.LACTOSE: "Lactose intolerance",
    Condition.GLUTEN: "Cereals with gluten",
    Condition.SOYBEANS: "Soya",
    Condition.NUTS: "Tree nuts",
}

_NOT_ALLERGIES = (Condition.IBS, Condition.COELIAC, Condition.LACTOSE, Condition.REFLUX)
ALLERGENS = tuple(condition for condition in Condition if condition not in _NOT_ALLERGIES)

_STANDARD_TAGS = {f"en:{allergen}": allergen for allergen in ALLERGENS} | {
    "en:sesame-seeds": Condition.SESAME,
    "en:sulphur-dioxide-and-sulphites": Condition.SULPHITES,
}


def parse_conditions(names: Iterable[str]) -> tuple[Condition, ...]:
    """The conditions with these names, each once and in the order given."""
    return tuple(dict.fromkeys(map(_parse, names)))


def _parse(name: str) -> Condition:
    try:
        return Condition(name.strip().lower())
    except ValueError:
        message = f"{name[:40]!r} is not a condition. Choose from: {', '.join(Condition)}."
        raise Refusal("unknown_condition", message) from None


def conditions_from_tags(tags: Iterable[str]) -> frozenset[Condition]:
    """The allergens that Open Food Facts tags name: `en:milk`, `fr:lait` or free text."""
    found: set[Condition] = set()
    for tag in tags:
        if standard := _STANDARD_TAGS.get(tag):
            found.add(standard)
        else:
            from app.diet.tags import allergens_in_tag  # tags.py imports this module

            found |= allergens_in_tag(tag)
    return frozenset(found)
