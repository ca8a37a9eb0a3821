"""Both engines, for real, on packs that are drawn, spoilt and photographed."""

import json
import os
import random
import sys

import numpy as np
import pytest

from app.contributions.food_words import FoodWords
from app.contributions.reader import read_photo
from app.core.errors import Refusal
from app.labels.doubts import GLARE, WHOLE_LIST
from app.labels.ocr.ppocr import PpOcr
from app.labels.render import render_label
from bench.packs import COLOURS, draw_pack, encode, photograph
from bench.recipes import RECIPES, Recipe
from tests.support import real_data

BISCUIT = Recipe(
    "en",
    "Rice flour, sugar, palm oil, glucose syrup, cocoa powder (4.5%), dried whole milk, "
    "maize starch, salt, natural flavouring.",
    "May contain sesame and peanuts.",
)


def panel():
    """The list and its warning alone, since every other line costs time to read."""
    pack = draw_pack(BISCUIT, colours=COLOURS[2], width=560)
    pack.erase((0, pack.rows["storage"][0][1], 2000, 2000))
    pack.pixels = pack.pixels[:400, :645].copy()
    return pack


def test_a_rendered_label_is_read_exactly(either_engine):
    text = "Tomatoes (82%), onion, WHEAT flour (5%), salt. Contains wheat. May contain nuts."
    read = read_photo(render_label(text, title="Soup"))
    assert (read.text, read.confident) == (text, True)
    assert (read.contains, read.may_contain) == ("Contains wheat.", "May contain nuts.")


def test_a_curved_light_on_dark_pack_is_read_beside_its_table(either_engine):
    recipe = RECIPES[1]
    pack = draw_pack(recipe, colours=COLOURS[1], table="left", hyphenate=True, far_warning=True)
    read = read_photo(photograph(pack.pixels, long_side=2000, curve=0.5, degrees=3))
    assert read.confident
    assert read.ingredients.startswith("Farine de blé 52%, sucre de canne, beurre concentré")
    assert FoodWords().allergens(read.text) == set(recipe.allergens)


@pytest.mark.parametrize("degrees", [90, 180, 245])
def test_a_pack_is_read_whichever_way_it_is_held(pp_ocr, degrees):
    read = read_photo(photograph(panel().pixels, long_side=1000, degrees=degrees))
    assert (read.text, read.confident) == (f"{BISCUIT.ingredients} {BISCUIT.warning}", True)


def test_tesseract_reads_a_sideways_pack_too(tesseract):
    read = read_photo(photograph(panel().pixels, long_side=1000, degrees=270))
    assert (read.text, read.confident) == (f"{BISCUIT.ingredients} {BISCUIT.warning}", True)


def test_a_warning_printed_sideways_on_an_upright_pack_is_kept(pp_ocr):
    pack = panel()
    left, top, right, bottom = pack.rows["warning"][0]
    warning = pack.pixels[top:bottom, left:right].copy()
    pack.erase((left, top, right, bottom))
    page = pack.pixels[[*range(400), *[0] * 250]][:, [*range(645), *[0] * 120]]
    page[40 : 40 + right - left, 680 : 680 + bottom - top] = warning[::-1].transpose(1, 0, 2)
    assert read_photo(encode(page)).may_contain == BISCUIT.warning


def _cut_at_the_side(pack):
    pack.pixels = pack.pixels[:, :470].copy()


def _cut_at_the_bottom(pack):
    pack.pixels = pack.pixels[: pack.rows["list"][2][3]]


def _line_missing(pack):
    pack.erase(pack.rows["list"][2])


def _glare_on_the_list(pack):
    pack.glare(200, pack.rows["list"][2][1] + 18, 120, 18)


def _glare_over_the_whole_warning(pack):
    pack.glare(290, pack.rows["warning"][0][1] + 24, 300, 22)


@pytest.mark.parametrize(
    ("spoil", "advice"),
    [
        (_cut_at_the_side, WHOLE_LIST),
        (_cut_at_the_bottom, WHOLE_LIST),
        (_line_missing, GLARE),
        (_glare_on_the_list, GLARE),
        (_glare_over_the_whole_warning, GLARE),
    ],
)
def test_a_label_that_is_partly_unseen_is_not_confident(either_engine, spoil, advice):
    pack = panel()
    spoil(pack)
    read = read_photo(encode(pack.pixels))
    assert not read.confident
    assert advice in read.advice


def test_a_line_that_the_detector_misses_is_noticed(pp_ocr, monkeypatch):
    def all_but_the_lowest(engine, pixels, line_height=None):
        return sorted(detect(engine, pixels, line_height), key=lambda s: s.spine[0].imag)[:-1]

    detect = PpOcr.detect
    monkeypatch.setattr(PpOcr, "detect", all_but_the_lowest)
    read = read_photo(render_label("Rice flour, sugar, sunflower oil, salt.\nMay contain sesame."))
    assert (read.may_contain, read.confident) == ("", False)


def test_no_confident_read_loses_an_allergen_to_glare(pp_ocr):
    chance = random.Random(1)
    for _ in range(6):
        pack = panel()
        pack.glare(chance.uniform(60, 560), chance.uniform(100, 280), chance.uniform(30, 120), 20)
        read = read_photo(encode(pack.pixels))
        named = FoodWords().allergens(read.text)
        assert not read.confident or named >= {"milk", "sesame", "peanuts"}, read


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (640, 480)])
def test_a_blank_photo_is_refused(either_engine, size):
    with pytest.raises(Refusal, match="no ingredient list"):
        read_photo(encode(np.full((*size, 3), 200, np.uint8)))


def test_reading_opens_no_file_for_writing(either_engine, configure, tmp_path):
    photo = render_label("Rice, salt.")
    read_photo(photo)
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    configure(TMPDIR=scratch)
    untouched = scratch.stat().st_mtime_ns
    written, watching = [], True

    def watch(event, arguments):
        if watching and event == "open":
            path, _, flags = arguments
            if flags & (os.O_WRONLY | os.O_RDWR) and not isinstance(path, int):
                written.append(path)

    sys.addaudithook(watch)
    try:
        assert read_photo(photo).confident
    finally:
        watching = False
    assert written == []
    assert scratch.stat().st_mtime_ns == untouched


@pytest.mark.parametrize("name", ["p126", "p171", "p175", "n014", "n189"])
def test_real_photos_are_read_safely(pp_ocr, name):
    folder = real_data("labels")
    rows = map(json.loads, (folder / "labels.jsonl").read_text("utf-8").splitlines())
    row = next(row for row in rows if name in row["file"])
    read = read_photo((folder / row["file"]).read_bytes())
    assert read.confident == (row["kind"] == "panel")
    assert FoodWords().allergens(read.text) >= {*row["allergens"], *row["traces"]}
