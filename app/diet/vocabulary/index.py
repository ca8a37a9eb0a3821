"""Every name that we know, and the ways to look one up."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from app.diet.vocabulary.files import rows
from app.diet.vocabulary.folding import singular
from app.diet.vocabulary.meanings import ANY_LANGUAGE, DE, NL, Kind, Meaning

_SHORT_PREFIXES = ("bak", "bio", "bos", "kuh", "koe", "roh", "rot", "tri", "vol", "wit")
_NOT_JOINED = frozenset(Kind) - {*range(Kind.AND), Kind.DESCRIPTOR, Kind.FREE}


@dataclass(slots=True)
class Entry:
    food: str  # the English names in its row, between commas
    meaning: Meaning
    languages: int
    length: int  # in words


@dataclass(frozen=True, slots=True)
class Vocabulary:
    """Names are keyed without spaces, so "corn starch" and "cornstarch" are one name."""

    entries: dict[str, tuple[Entry, ...]]
    keys: list[str]  # sorted, to find the names that begin a certain way
    words: dict[str, int]  # each word of each name, with its languages
    joinable: dict[str, int]  # what German and Dutch may join into one word

    def meanings(self, stems: Iterable[str]) -> list[Meaning]:
        return [entry.meaning for stem in stems for entry in self.entries.get(stem, ())]


@cache
def vocabulary() -> Vocabulary:
    entries: dict[str, tuple[Entry, ...]] = {}
    words: dict[str, int] = {}
    joinable: dict[str, int] = {}
    for food, meaning, languages, names in rows():
        for stems in filter(None, map(str.split, singular(names).split(","))):
            key = "".join(stems)
            entry = Entry(food or " ".join(stems), meaning, languages, len(stems))
            entries[key] = _with(entries[key], entry) if key in entries else (entry,)
            for word in stems:
                words[word] = words.get(word, 0) | languages
        if languages & (DE | NL) and meaning.kind not in _NOT_JOINED:
            for word in _joinable(names, meaning.is_thing and languages != ANY_LANGUAGE):
                joinable[word] = joinable.get(word, 0) | languages
    return Vocabulary(entries, sorted(entries), words, joinable)


def _with(entries: tuple[Entry, ...], new: Entry) -> tuple[Entry, ...]:
    """A food that is spelt the same in several languages is one entry."""
    for entry in entries:
        if entry.meaning is new.meaning and (entry.food, entry.length) == (new.food, new.length):
            entry.languages |= new.languages
            return entries
    return (*entries, new)


def _joinable(names: str, are_nouns: bool) -> list[str]:
    """Short words turn up by chance inside others, so few of them may be joined."""
    return [
        word
        for name in map(str.split, names.split(","))
        for word in name
        if len(word) > 3 or (are_nouns and len(name) == 1) or word in _SHORT_PREFIXES
    ]
