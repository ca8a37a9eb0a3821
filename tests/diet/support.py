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
    """By the rule that heads them: each trap's text, condition and acceptable verdicts."""
    _, *groups = Path(__file__).with_name("traps.txt").read_text("utf-8").split("\n# ")[1:]
    headed = (group.strip().splitlines() for group in groups)
    return {rule: [trap for line in lines for trap in _traps(line)] for rule, *lines in headed}


def _traps(line):
    conditions, accept, text = line.split(" | ", 2)
    text = text.replace(r"\n", "\n").replace(r"\u00ad", "\u00ad")
    return [(text, each, _SHORTHAND.get(accept, accept).split()) for each in conditions.split()]
