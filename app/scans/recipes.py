"""Whether a product's recipe has changed, and how. Pure decisions."""

import re
from dataclasses import dataclass
from functools import lru_cache

from app.catalog.models import Revision
from app.catalog.wording import agree
from app.diet.conditions import ALLERGENS, Condition
from app.diet.verdicts import Evidence, Needs, Verdict, assess

BETWEEN_PARTS = re.compile(r"[;:()\[\]\n]|[,.](?!\d)")


@dataclass(frozen=True, slots=True)
class Change:
    before: Revision
    after: Revision
    added: list[str]
    removed: list[str]
    # Allergens that it now holds, or may hold.
    allergens: list[Condition]


def change_between(before: Revision, after: Revision) -> Change | None:
    """None for another read of the same label, unless its few slips bring in an allergen."""
    was, now = _allergens(before), _allergens(after)
    allergens = [
        allergen for allergen, verdict in now.items() if was.get(allergen) not in (verdict, "avoid")
    ]
    if not allergens and agree(before.text, after.text):
        return None
    old, new = _parts(before.text), _parts(after.text)
    added = [part for part in new if part not in old]
    return Change(before, after, added, [part for part in old if part not in new], allergens)


def _allergens(revision: Revision) -> dict[Condition, Verdict]:
    tags = tuple(revision.allergen_tags), tuple(revision.trace_tags)
    return _allergens_in(Evidence(revision.text, (), *tags))


# Everyone who saved a product asks about the same two lists.
@lru_cache(maxsize=1024)
def _allergens_in(evidence: Evidence) -> dict[Condition, Verdict]:
    verdicts = assess(evidence, Needs(ALLERGENS)).verdicts
    return {each: v for each, v in verdicts.items() if v in (Verdict.AVOID, Verdict.CAUTION)}


def _parts(text: str) -> dict[str, None]:
    parts = BETWEEN_PARTS.split(text.lower().replace("_", ""))
    return dict.fromkeys(filter(None, (" ".join(part.split()) for part in parts)))
