"""The format of data/*.txt, which docs/food-rules.md describes."""

import re
from collections.abc import Iterator
from itertools import product

from app.diet.vocabulary.folding import fold, singular
from app.diet.vocabulary.meanings import ANY_LANGUAGE, LANGUAGES, Kind, Meaning
from app.diet.vocabulary.rules import DATA, expand

_CHOICE = re.compile(r"\{(.*?)\}")


def rows() -> Iterator[tuple[str, Meaning, int, str]]:
    """Each cell of each file: its food (empty if each name is its own), meaning and names."""
    for path in sorted(DATA.glob("*.txt")):
        meaning = None
        for number, line in enumerate(fold(path.read_text(encoding="utf-8")).splitlines(), 1):
            try:
                if line.startswith("["):
                    meaning = _meaning(line.strip("[] "))
                elif line.strip() and not line.startswith("#"):
                    if meaning is None:
                        raise ValueError("names come before any [section]")
                    for food, languages, names in _cells(line.replace("-", " ").replace("'", " ")):
                        yield food, meaning, languages, names
            except (KeyError, ValueError) as error:
                raise ValueError(f"{path.name}, line {number}: {error!r}") from error


def _cells(line: str) -> list[tuple[str, int, str]]:
    if line[2:3] == ":":
        return [("", LANGUAGES[line[:2]], _spell_out(line[3:]))]
    if "|" not in line:
        return [("", ANY_LANGUAGE, _spell_out(line))]
    cells = [_spell_out(cell) for cell in line.split("|")]
    food = singular(cells[0]).strip()
    return [(food, *cell) for cell in zip(LANGUAGES.values(), cells, strict=True)]


def _spell_out(names: str) -> str:
    """Turn "{rice/oat} milk" into "rice milk,oat milk"."""
    if "{" not in names:
        return names
    return ",".join(
        "".join(choice)
        for name in names.split(",")
        for choice in product(*(part.split("/") for part in _CHOICE.split(name)))
    )


def _meaning(heading: str) -> Meaning:
    kind, *clauses = (clause.split() for clause in heading.split(";"))
    said = {key: values for key, *values in clauses}
    has, made_with, usually, claim = (
        expand(said.pop(key, [])) for key in ("has", "made-with", "usually", "claim")
    )
    sources = frozenset(Kind[source.upper()] for source in said.pop("unless-from", []))
    nameable = said.pop("nameable", None) is not None or kind == ["role"]
    leads_on = said.pop("leads-on", None) is not None
    if said:
        raise KeyError(*said)
    name = kind[0].upper().replace("-", "_")
    return Meaning(Kind[name], has, made_with, usually, sources, claim, nameable, leads_on)
