"""Which words of a read are probably wrong. Nothing here corrects one."""

from collections.abc import Iterable
from string import ascii_lowercase

from app.labels.read import Vocabulary
from app.labels.text.passage import LETTERS, Passage, Token
from app.labels.text.wording import fold

SURE, FAIRLY_SURE = 0.9, 0.5
"""An engine's scores."""
LONGEST_WORD = 16


def is_known(text: str, vocabulary: Vocabulary) -> bool:
    return all(len(word) < 2 or vocabulary.knows_word(word) for word in LETTERS.findall(text))


def misread_share(passage: Passage, vocabulary: Vocabulary) -> float:
    """Roughly the share of the words that are wrong, with some allowance for a very short list."""
    words = [token for token in passage.tokens if not token.text or LETTERS.search(token.text)]
    return sum(_chance_wrong(token, vocabulary) for token in words) / (len(words) + 2)


def has_lost_word(passage: Passage, vocabulary: Vocabulary) -> bool:
    """Whether some word is too garbled to tell what it was."""
    doubtful = [token for token in passage.tokens if _chance_wrong(token, vocabulary) > 0.5]
    return any(not token.text for token in doubtful) or any(
        len(word) > 2 and not _neighbours(word, vocabulary)
        for token in doubtful
        for word in LETTERS.findall(fold(token.text))
    )


def allergens_nearly_named(tokens: Iterable[Token], vocabulary: Vocabulary) -> frozenset[str]:
    """Those one letter from a doubtful word, such as "mlk", or a blurred "salt" that is "malt"."""
    others: set[str] = set()
    for token in tokens:
        for word in LETTERS.findall(fold(token.text)):
            if len(word) < 3:
                continue
            # In small print an "l" and an "i" look the same, whatever the score says.
            twins = {word.replace("l", "i", 1), word.replace("i", "l", 1)} - {word}
            # The vocabulary takes "giuten" for gluten too, which casts no doubt on "gluten free".
            others.update(
                twin
                for twin in filter(vocabulary.knows_word, twins)
                if vocabulary.allergens(twin) != vocabulary.allergens(word)
            )
            if not vocabulary.knows_word(word) and (len(word) > 3 or token.score < SURE):
                others.update(_neighbours(word, vocabulary))
            elif token.score < FAIRLY_SURE and 3 < len(word) < 6:
                others.update(n for n in _neighbours(word, vocabulary) if len(n) == len(word))
    return frozenset[str]().union(*map(vocabulary.allergens, filter(vocabulary.knows_word, others)))


def _chance_wrong(token: Token, vocabulary: Vocabulary) -> float:
    # A sharp read of an unknown word is probably a rare word, read right.
    is_word = token.text and is_known(token.text, vocabulary)
    sure, fairly_sure, unsure = (0.0, 0.05, 0.25) if is_word else (0.2, 0.7, 1.0)
    return sure if token.score >= SURE else fairly_sure if token.score >= FAIRLY_SURE else unsure


def _neighbours(word: str, vocabulary: Vocabulary) -> list[str]:
    """The known words within one letter of this one."""
    if len(word) > LONGEST_WORD:
        return []
    edits = {
        word[:at] + letter + word[at + dropped :]
        for at in range(len(word) + 1)
        for letter in ("", *ascii_lowercase)
        for dropped in (0, 1)
    }
    return list(filter(vocabulary.knows_word, edits))
