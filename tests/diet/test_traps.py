import json

import pytest

from bench import verdicts as bench
from tests.diet.support import traps, verdict
from tests.support import real_data

TRAPS = traps()


@pytest.mark.parametrize("rule", TRAPS)
def test_every_trap_gets_an_acceptable_verdict(rule):
    found = [(verdict(text, who), text, who, accept) for text, who, accept in TRAPS[rule]]
    assert [each for each in found if each[0] not in each[-1]] == []


def test_the_real_cases_all_get_an_acceptable_verdict():
    cases = map(json.loads, real_data("food/verdict-cases.jsonl").read_text("utf-8").splitlines())
    assert [c for c in cases if verdict(c["text"], c["condition"]) not in c["accept"]] == []


@pytest.fixture(scope="module")
def held_out():
    return list(filter(bench.is_held_out, bench.load(real_data("food/products.jsonl"))))


def test_under_one_percent_of_tagged_allergens_are_clear_from_the_text(held_out):
    assert bench.on_products(bench.munchable, held_out)["tagged allergens called clear"] <= 0.01


def test_no_tagged_allergen_or_trace_is_clear_once_imported(held_out):
    assert bench.tags_clear_once_imported(held_out) == 0
