"""What reading a label gives, and the limits on what may be read. Cheap to import."""

from dataclasses import dataclass
from typing import Protocol

MAX_BYTES = 20 * 1024 * 1024
MAX_PIXELS = 60_000_000
CONFIDENT = 0.8


@dataclass(frozen=True)
class Read:
    """One label, unedited.

    `text` is all that would be saved: the list, then the pack's statements. `advice` says what to
    change in the next photo, and is empty when the read is confident.
    """

    text: str
    ingredients: str
    contains: str
    may_contain: str
    confidence: float
    advice: tuple[str, ...] = ()

    @property
    def confident(self) -> bool:
        return self.confidence >= CONFIDENT


class Vocabulary(Protocol):
    """What the reader may ask about food words. No answer ever changes a letter of a read."""

    def knows_word(self, word: str, /) -> bool: ...

    def recognised_share(self, text: str, /) -> float:
        """The share of a text's ingredients that are known foods."""

    def allergens(self, text: str, /) -> frozenset[str]:
        """Those that a text lists or warns of."""

    def allergens_by_name(self, text: str, /) -> frozenset[str]:
        """Those called what a warning would call them: "milk" and "almonds", but not "flan"."""
