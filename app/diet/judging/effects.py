"""What the rules make of one food, given how the label speaks of it."""

from functools import lru_cache
from typing import NamedTuple

from app.diet.conditions import Condition, Fodmap
from app.diet.findings import PRECEDENCE, Verdict, worst
from app.diet.item.mentions import Stance
from app.diet.reading import MAIN, MAJOR
from app.diet.vocabulary.meanings import Meaning
from app.diet.vocabulary.rules import STRICT, Rule, rules


class Effect(NamedTuple):
    condition: Condition
    verdict: Verdict
    reason: str
    fodmap: Fodmap | None


_PREFACES = {
    Stance.WARNED: "The pack warns that this may be present. ",
    Stance.UNSURE: "The pack does not rule this out. ",
    Stance.MISREAD: "This may be a misread word. ",
    Stance.RUN_ON: "A comma may be missing here. ",
}
_USUALLY = "The label does not say what this is made of, so we go by the usual recipe. "


@lru_cache(maxsize=20_000)
def effects(
    meaning: Meaning,
    stance: Stance,
    amount: int,
    spelled_out: bool,
    softeners: frozenset[str],
    setting: frozenset[str],
) -> tuple[Effect, ...]:
    """`softeners` are the rules of claims and neighbours, and `setting` is what `when` tests."""
    if stance is Stance.DENIED:
        return ()
    known = rules()
    replaced = {old: new for name in sorted(softeners) for old, new in known[name].replaces.items()}
    freed = {condition for name in softeners for condition in known[name].frees}
    if stance in _PREFACES:
        replaced, freed = {}, set()
        setting |= {"warned"}
    if stance is not Stance.LISTED:
        setting |= {"stated"}

    found: dict[tuple[Condition, Fodmap | None], Effect] = {}
    for name in sorted(meaning.has if spelled_out else meaning.traits):
        rule = known.get(replaced.get(name, name))
        if not rule or not rule.when <= setting or not (verdict := _verdict(rule, amount)):
            continue
        usual = name not in meaning.has and name not in meaning.made_with
        preface = _PREFACES.get(stance, _USUALLY if usual and verdict != "unknown" else "")
        if preface and verdict is Verdict.AVOID:
            verdict = Verdict.CAUTION
        for condition in rule.conditions:
            if name not in meaning.has and condition in freed:
                continue
            if stance is Stance.WARNED and condition not in STRICT and not rule.traces_matter:
                continue
            rival = found.get((condition, rule.fodmap))
            if not rival or PRECEDENCE[verdict] < PRECEDENCE[rival.verdict]:
                reason = rule.reason if verdict is Verdict.CLEAR else preface + rule.reason
                found[condition, rule.fodmap] = Effect(condition, verdict, reason, rule.fodmap)
    return tuple(found.values())


def _verdict(rule: Rule, amount: int) -> Verdict | None:
    verdicts = [rule.verdict, amount <= MAJOR and rule.if_major, amount == MAIN and rule.if_main]
    applicable = [verdict for verdict in verdicts if isinstance(verdict, Verdict)]
    return worst(applicable) if applicable else None
