"""A column as running text that still knows which word, and which row, each part came from."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

from app.labels.ocr.lines import Word
from app.labels.read import Vocabulary
from app.labels.text.layout import Column, Row
from app.labels.text.wording import fold

LETTERS = re.compile(r"[^\W\d_]+")
_STUCK = re.compile(r" |(?<=[,;:])(?=[^\W\d_])|(?<=[^\W\d_]{3}\.)(?=[A-Z]\w\w)")
_HALF_A_PAIR = re.compile(r"(and|or|und|oder|et|en|y|e|of)\W*$")


@dataclass(frozen=True, eq=False)
class Token:
    text: str
    score: float
    words: tuple[Word, ...]
    row: Row
    starts_row: bool = False


@dataclass(frozen=True)
class Passage:
    """Tokens `first` up to `last` of a column."""

    column: tuple[Token, ...]
    first: int
    last: int

    @cached_property
    def tokens(self) -> tuple[Token, ...]:
        return self.column[self.first : self.last]

    @cached_property
    def text(self) -> str:
        return " ".join(token.text for token in self.tokens if token.text)

    @cached_property
    def folded(self) -> str:
        return fold(self.text)

    @cached_property
    def words(self) -> list[Word]:
        return [word for token in self.tokens for word in token.words]

    @cached_property
    def rows(self) -> list[Row]:
        return list(dict.fromkeys(token.row for token in self.tokens))

    def between(self, first: int, last: int) -> "Passage":
        return Passage(self.column, first, last)

    def find(self, pattern: re.Pattern[str]) -> list[int]:
        """The tokens of the column at which a phrase starts, within this passage."""
        ends = list(accumulate(len(token.text) + bool(token.text) for token in self.tokens))
        starts = (match.start() for match in pattern.finditer(self.folded))
        return [self.first + sum(end <= start for end in ends) for start in starts]


def as_passage(column: Column, vocabulary: Vocabulary) -> Passage:
    """Only spaces and line-end hyphens are ever added or removed."""
    tokens: list[Token] = []
    for row in column:
        for word in row.words:
            for number, text in enumerate(_STUCK.split(_spaced(word, vocabulary))):
                token = Token(text, word.score, (word,), row, word is row.words[0] and not number)
                whole = _rejoined(tokens[-1], token, vocabulary) if tokens else None
                if whole is None:
                    tokens.append(token)
                else:
                    score, words = min(tokens[-1].score, token.score), (*tokens[-1].words, word)
                    tokens[-1] = replace(tokens[-1], text=whole, score=score, words=words, row=row)
    return Passage(tuple(tokens), 0, len(tokens))


def known_share(text: str, vocabulary: Vocabulary) -> float:
    """The share of the letters that are in food words."""
    words = [word for word in LETTERS.findall(text) if len(word) > 2]
    return sum(len(word) for word in words if vocabulary.knows_word(word)) / max(
        1, sum(map(len, words))
    )


def _spaced(word: Word, vocabulary: Vocabulary) -> str:
    """Part a word that is two known ones, where the engine nearly saw a space."""
    for letters in LETTERS.finditer(word.text):
        for seam in word.seams:
            halves = word.text[letters.start() : seam], word.text[seam : letters.end()]
            if (
                min(map(len, halves)) > 1
                and all(map(vocabulary.knows_word, halves))
                and _may_part(letters[0], halves, vocabulary)
            ):
                return f"{word.text[:seam]} {word.text[seam:]}"
    return word.text


def _may_part(word: str, halves: tuple[str, str], vocabulary: Vocabulary) -> bool:
    """The vocabulary takes "brownrice" for a compound, so a known word may be two as well."""
    if not vocabulary.knows_word(word):
        return True
    means_the_same = vocabulary.allergens(" ".join(halves)) == vocabulary.allergens(word)
    return min(map(len, halves)) > 2 and means_the_same


def _rejoined(before: Token, after: Token, vocabulary: Vocabulary) -> str | None:
    """The one word that two tokens are halves of, if they are."""
    if before.text and re.fullmatch(r"[,.;:)\]]+", after.text) and not after.starts_row:
        return before.text + after.text
    head, tail = re.search(r"([^\W\d_]+)(-?)$", before.text), LETTERS.match(after.text)
    if not head or not tail:
        return None
    is_word = vocabulary.knows_word(head[1] + tail[0])
    are_words = vocabulary.knows_word(head[1]) and vocabulary.knows_word(tail[0])
    if not head[2]:
        return before.text + after.text if is_word and not are_words else None
    if not after.starts_row or (_HALF_A_PAIR.match(fold(after.text)) and not is_word):
        return None
    is_compound = are_words or (head[1][-1].islower() and tail[0][0].isupper())
    return (before.text if is_compound and not is_word else before.text[:-1]) + after.text
