"""A product's name and brand: as they are stored, and as they are searched."""

import re
import unicodedata

MAX_NAME_LENGTH = 200

WORD = re.compile(r"[^\W_]{1,40}")
POSSESSIVE = re.compile(r"['’`]s\b")
ACCENT = re.compile("[\u0300-\u036f]+")
# Letters that Unicode does not take apart.
PLAIN_LETTERS = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i"})


def tidy(name: str) -> str:
    """One short line, with nothing invisible in it."""
    if not name.isprintable():
        name = "".join(filter(str.isprintable, " ".join(name.split())))
    return " ".join(name.split())[:MAX_NAME_LENGTH]


def words_of(text: str) -> list[str]:
    """Lower-case words without accents. Names and queries both pass through here."""
    text = POSSESSIVE.sub("s", text.casefold())
    if not text.isascii():
        apart = unicodedata.normalize("NFKD", text.replace("™", " ")).casefold()
        text = ACCENT.sub("", apart).translate(PLAIN_LETTERS)
    return WORD.findall(text)


def search_words(name: str, brand: str) -> str:
    return " ".join(words_of(f"{name} {brand}"))
