"""The rules in data/rules.toml: what each trait of a food means for each condition."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from app.diet.conditions import ALLERGENS, Condition, Fodmap
from app.diet.findings import Verdict

DATA = Path(__file__).parents[1] / "data"

# The conditions for which a trace is enough to matter.
STRICT = frozenset({*ALLERGENS, Condition.COELIAC})


@dataclass(frozen=True, slots=True, eq=False)
class Rule:
    """The head of rules.toml explains each field."""

    name: str
    source: str
    conditions: tuple[Condition, ...] = ()
    reason: str = ""
    verdict: Verdict | None = None
    if_major: Verdict | None = None
    if_main: Verdict | None = None
    fodmap: Fodmap | None = None
    when: frozenset[str] = frozenset()
    traces_matter: bool = False
    includes: tuple[str, ...] = ()
    replaces: dict[str, str] = field(default_factory=dict)
    frees: tuple[Condition, ...] = ()
    foods: tuple[str, ...] = ()


@cache
def rules() -> dict[str, Rule]:
    tables = tomllib.loads((DATA / "rules.toml").read_text(encoding="utf-8"))
    return {name: _rule(name, table) for name, table in tables["rules"].items()}


def expand(names: Sequence[str]) -> frozenset[str]:
    """These rules and all that they include."""
    included = [expand(rules()[name].includes) for name in names]
    return frozenset(names).union(*included)


def _rule(name: str, table: dict[str, Any]) -> Rule:
    for key in table.keys() & {"verdict", "if_major", "if_main"}:
        table[key] = Verdict(table[key])
    for key in table.keys() & {"conditions", "frees"}:
        table[key] = tuple(map(Condition, table[key]))
    if "fodmap" in table:
        table["fodmap"] = Fodmap(table["fodmap"])
    table["when"] = frozenset(table.get("when", ()))
    return Rule(name, **table)
