"""The interface that both engines stand behind, and what they give."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from app.labels.ocr.strips import Strip
from app.labels.pixels import Pixels


@dataclass(frozen=True, eq=False)
class Word:
    """A word as it was read, with the middles of its two ends and a score from 0 to 1."""

    text: str
    score: float
    start: complex
    end: complex
    strip: Strip
    seams: tuple[int, ...] = ()
    """Places in the text where the engine nearly saw a space."""


Line = tuple[Word, ...]


class Engine(Protocol):
    def detect(self, pixels: Pixels, line_height: float | None = None, /) -> list[Strip]:
        """Where the lines of print are. Any of them may be upside down.

        `line_height` is that of the small print, when an earlier look has shown it.
        """

    def skim(self, pixels: Pixels, strips: Sequence[Strip], /) -> list[Line]:
        """What each strip says, read the quick way."""

    def skims_well(self, language: str, /) -> bool:
        """Whether the quick way knows this language's accents."""

    def study(
        self, pixels: Pixels, strips: Sequence[Strip], languages: Sequence[str], /
    ) -> list[Line]:
        """What each strip says, read the careful way. `languages` are those seen on the pack."""


def unread(strip: Strip) -> Line:
    """Print that was seen and could not be read."""
    return (Word("", 0, complex(strip.spine[0]), complex(strip.spine[-1]), strip),)


def worth(words: Sequence[Word]) -> float:
    """How much was read and how surely, so that leaving out the hard words does not pay."""
    return sum(len(word.text) * word.score for word in words)


def legibility(words: Sequence[Word]) -> float:
    """The mean score of these words, by their length."""
    letters = sum(len(word.text) for word in words)
    return worth(words) / letters if letters else 0.0
