from pathlib import Path

from app.diet.conditions import Condition
from app.diet.verdicts import Evidence, Needs, assess

EVERYTHING = Needs(tuple(Condition))
_SHORTHAND = {"flagged": "avoid caution", "not-clear": "avoid caution unknown"}


def verdict(text, condition):
    return assess(Evidence(text), Needs((Condition(condition),))).verdict


def verdicts(text):
    return assess(Evidence(text), EVERYTHING).verdicts


def traps():
    """Each trap's text, condition and acceptable verdicts."""
    for line in Path(__file__).with_name("traps.txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            conditions, accept, text = line.split(" | ", 2)
            text = text.replace(r"\n", "\n").replace(r"\u00ad", "\u00ad")
            for condition in conditions.split():
                yield text, condition, _SHORTHAND.get(accept, accept).split()
