"""What a person can ask us to check. Importing this does not load the vocabulary."""

from collections.abc import Iterable
from dataclasses import dataclass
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


@dataclass(frozen=True, slots=True)
class Needs:
    """One person's conditions, their own foods to avoid, and the FODMAPs that they tolerate."""

    conditions: tuple[Condition, ...]
    avoid: tuple[str, ...] = ()
    tolerated: frozenset[Fodmap] = frozenset()


def parse_conditions(names: Iterable[str]) -> tuple[Condition, ...]:
    """The conditions with these names, each once and in the order given."""
    return tuple(dict.fromkeys(map(_parse, names)))


def _parse(name: str) -> Condition:
    try:
        return Condition(name.strip().lower())
    except ValueError:
        message = f"{name[:40]!r} is not a condition. Choose from: {', '.join(Condition)}."
        raise Refusal("unknown_condition", message) from None
