"""Accuracy and speed of verdicts, beside a plain keyword list.

Run `python -m bench.verdicts [FOLDER]`, where FOLDER holds food/products.jsonl and
food/verdict-cases.jsonl. A third of the products, chosen by a hash of the barcode, is held out:
nobody reads its words when they edit the vocabulary.
"""

import hashlib
import json
import re
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

from app.diet.conditions import ALLERGENS, Condition
from app.diet.judging.tags import conditions_from_tags
from app.diet.verdicts import Evidence, Needs, Verdict, assess
from app.diet.vocabulary.index import vocabulary
from tests.support import REAL_DATA

Product = dict[str, Any]
Judge = Callable[[str, tuple[Condition, ...]], dict[Condition, Verdict]]

_GLUTEN = "gluten wheat barley rye oat spelt malt blé orge seigle avoine weizen gerste roggen hafer"
_GLUTEN += " dinkel trigo cebada centeno avena frumento grano orzo segale glutine tarwe gerst haver"
_MILK = "milk butter cream cheese whey lactose yogurt casein lait beurre crème fromage milch sahne"
_MILK += " käse molke leche nata queso mantequilla latte burro panna formaggio melk boter room kaas"
_KEYWORDS = {
    "gluten": _GLUTEN,
    "coeliac": _GLUTEN,
    "milk": _MILK,
    "lactose": _MILK,
    "crustaceans": "crustac prawn shrimp crab lobster crevette garnele gamba gamber garnal",
    "eggs": r"egg œuf oeuf \bei\b eier huevo uov",
    "fish": r"fish anchov salmon tuna cod poisson thon saumon fisch pescado atún pesce tonno \bvis",
    "peanuts": "peanut groundnut arachid cacahu erdnuss erdnüsse pinda",
    "soybeans": "soy soja soia tofu",
    "nuts": "nut almond cashew pecan pistac noix noisette amande nuss nüsse mandel nuez almendra"
    " avellana nocciol mandorl noci noot noten",
    "celery": "celer céleri sellerie apio sedano selder",
    "mustard": "mustard moutarde senf mostaza senape mosterd",
    "sesame": "sesam sésam tahin",
    "sulphites": "sulphit sulfit solfit sulfiet sulphur sulfur e22[0-8]",
    "lupin": "lupin altramu",
    "molluscs": "mollus molus mussel oyster squid clam moule muschel mejill cozze mossel",
    "ibs": "onion garlic wheat honey inulin apple bean oignon zwiebel cebolla ajo cipolla aglio",
    "reflux": "tomato chilli coffee caffe chocolate cocoa mint onion garlic vinegar alcohol lemon",
}
_PATTERNS = {name: re.compile(words.replace(" ", "|")) for name, words in _KEYWORDS.items()}


def keyword_list(text: str, conditions: tuple[Condition, ...]) -> dict[Condition, Verdict]:
    text = text.lower()
    return {c: Verdict.AVOID if _PATTERNS[c].search(text) else Verdict.CLEAR for c in conditions}


def munchable(text: str, conditions: tuple[Condition, ...]) -> dict[Condition, Verdict]:
    return assess(Evidence(text), Needs(conditions)).verdicts


def load(path: Path) -> list[Product]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def is_held_out(product: Product) -> bool:
    return hashlib.sha256(product["code"].encode()).digest()[0] % 3 == 0


def on_cases(judge: Judge, cases: list[Product]) -> dict[str, float]:
    count: Counter[str] = Counter()
    for case in cases:
        [verdict] = judge(case["text"], (Condition(case["condition"]),)).values()
        count["right"] += verdict in case["accept"]
        count["wrongly clear"] += verdict is Verdict.CLEAR and verdict not in case["accept"]
    return {name: count[name] / len(cases) for name in ("wrongly clear", "right")}


def on_products(judge: Judge, products: list[Product]) -> dict[str, float]:
    tagged: Counter[Verdict] = Counter()
    untagged: Counter[Verdict] = Counter()
    unknown: Counter[Condition] = Counter()
    any_unknown = 0
    for product in products:
        tags = conditions_from_tags(product["allergens_tags"])
        verdicts = judge(product["ingredients_text"], ALLERGENS)
        any_unknown += Verdict.UNKNOWN in verdicts.values()
        for allergen, verdict in verdicts.items():
            (tagged if allergen in tags else untagged)[verdict] += 1
            unknown[allergen] += verdict is Verdict.UNKNOWN
    return {
        "tagged allergens called clear": tagged[Verdict.CLEAR] / tagged.total(),
        "products unknown for some allergen": any_unknown / len(products),
        "products unknown for the worst allergen": max(unknown.values()) / len(products),
        "untagged allergens called clear": untagged[Verdict.CLEAR] / untagged.total(),
    }


def tags_clear_once_imported(products: list[Product]) -> int:
    clear = 0
    for product in products:
        allergens, traces = tuple(product["allergens_tags"]), tuple(product["traces_tags"])
        evidence = Evidence(product["ingredients_text"], (), allergens, traces)
        needs = Needs(tuple(conditions_from_tags(allergens + traces)))
        clear += list(assess(evidence, needs).verdicts.values()).count(Verdict.CLEAR)
    return clear


def microseconds(judge: Judge, products: list[Product]) -> float:
    """The median CPU time for one label, for someone with three conditions."""
    conditions = (Condition.COELIAC, Condition.MILK, Condition.IBS)
    times = []
    for product in products:
        start = time.thread_time_ns()
        judge(product["ingredients_text"], conditions)
        times.append(time.thread_time_ns() - start)
    return median(times) / 1000


_AT_MOST = {
    "wrongly clear": 0,
    "tagged allergens called clear": 0.01,
    "products unknown for some allergen": 0.25,
    "products unknown for the worst allergen": 0.25,
}
_AT_LEAST = {"right": 0.95, "untagged allergens called clear": 2 / 3}


def report(title: str, ours: dict[str, float], theirs: dict[str, float]) -> None:
    print(f"\n{title:<44}{'Munchable':>10}{'keywords':>10}  target")
    for name, value in ours.items():
        if name in _AT_MOST:
            target, met = f"at most {_AT_MOST[name]:.0%}", value <= _AT_MOST[name]
        else:
            target, met = f"at least {_AT_LEAST[name]:.0%}", value >= _AT_LEAST[name]
        outcome = "met" if met else "MISSED"
        print(f"  {name:<42}{value:>10.1%}{theirs[name]:>10.1%}  {target}: {outcome}")


def main(folder: Path) -> None:
    if not (folder / "food").is_dir():
        print(f"Skipped: there are no real products in {folder}.")
        return
    cases = load(folder / "food/verdict-cases.jsonl")
    products = load(folder / "food/products.jsonl")
    held_out = [product for product in products if is_held_out(product)]
    studied = [product for product in products if not is_held_out(product)]

    start = time.process_time()
    names = len(vocabulary().entries)
    print(f"{names:,} names load in {(time.process_time() - start) * 1000:.0f} ms")
    microseconds(munchable, studied)
    seen = {product["ingredients_text"] for product in studied}
    fresh = [product for product in held_out if product["ingredients_text"] not in seen]
    unseen, again = microseconds(munchable, fresh), microseconds(munchable, fresh)
    peer = microseconds(keyword_list, fresh)
    for what, cost in ((f"A new label, after {len(studied):,} others", unseen), ("Again", again)):
        print(f"{what}: {cost:.0f} µs, {cost / peer:.1f} times the keyword list")

    report(f"{len(cases)} cases", on_cases(munchable, cases), on_cases(keyword_list, cases))
    for name, part in (("studied", studied), ("held-out", held_out)):
        title = f"{len(part):,} {name} products, from the text"
        report(title, on_products(munchable, part), on_products(keyword_list, part))
        print(f"  tags and traces called clear once imported: {tags_clear_once_imported(part)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else REAL_DATA)
