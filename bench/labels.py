"""The label reader beside RapidOCR and Tesseract as they come: `python -m bench.labels`.

Each reader has a process of its own on one and the same core, and they take turns photo by photo.
CPU time includes decoding and child processes, and leaves out loading the models.
"""

import argparse
import io
import json
import os
import random
import re
import resource
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory

from tests.support import REAL_DATA

OURS, OUR_TESSERACT, RAPID, TESSERACT = "pp-ocr", "tesseract", "RapidOCR", "Tesseract"
NAMES = {OURS: "Munchable, PP-OCR", OUR_TESSERACT: "Munchable, Tesseract"}


@dataclass(frozen=True)
class Case:
    """`ingredients` is None for a photo that holds no whole food label."""

    photo: bytes
    ingredients: str | None
    allergens: tuple[str, ...] = ()


@dataclass(frozen=True)
class Result:
    """A peer finds no list, so its `ingredients` are all that it read."""

    case: Case
    seconds: float
    ingredients: str
    text: str
    confident: bool


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth photo")
    step = options.parse_args().every
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with TemporaryDirectory() as folder:
        os.environ.update(MUNCHABLE_HOME=folder, OMP_THREAD_LIMIT="1")
        readers = {
            name: ProcessPoolExecutor(1, get_context("spawn"))
            for name in (OURS, OUR_TESSERACT, RAPID, TESSERACT)
        }
        for reader in readers.values():
            reader.submit(int).result()  # Started now, so as not to inherit this one's peak memory.
        models = os.environ.get("MUNCHABLE_OCR_MODELS") or _development_models(Path(folder))
        for name, reader in readers.items():
            reader.submit(_warm_up, name, str(models)).result()

        def measure(title, cases):
            results = {name: [] for name in readers}
            for case in list(cases)[::step]:
                for name, reader in readers.items():
                    found = reader.submit(_read, name, case.photo).result()
                    results[name].append(Result(case, *found))
            _print_table(title, results)
            return results

        if (REAL_DATA / "labels").exists():
            panels, others = _real_cases()
            halves = (
                measure("Real panels, the half used for tuning", panels[0::2]),
                measure("Real panels, the other half", panels[1::2]),
                measure("Real photos with no whole food label", others),
            )
            every = {name: [r for half in halves for r in half[name]] for name in readers}
            _print_table("All real photos", every)
            _print_targets(every, cpu_share=1 / 2)
            large = measure("Real panels enlarged to 12 MP", map(_enlarged, panels[1::3]))
            _print_targets(large, cpu_share=1 / 3)
        else:
            print(f"No real photos in {REAL_DATA}; set MUNCHABLE_TEST_DATA.")
        _print_targets(measure("Drawn packs, 12 MP, six languages", _drawn_cases()), 1 / 3)

        peaks = {name: reader.submit(_peak_megabytes).result() for name, reader in readers.items()}
        print("\nPeak memory:", ", ".join(f"{NAMES.get(n, n)} {mb} MB" for n, mb in peaks.items()))
        _target("a process under 600 MB", peaks[OURS], max(peaks[OURS], peaks[OUR_TESSERACT]) < 600)


def _development_models(folder):
    from bench.models import development_models

    return development_models(folder)


def _real_cases():
    folder = REAL_DATA / "labels"
    rows = map(json.loads, (folder / "labels.jsonl").read_text("utf-8").splitlines())
    cases = {"panel": [], "negative": [], "barcode": []}
    for row in rows:
        named = {*row["allergens"], *row["traces"]} - set(row["ambiguous"])
        photo = (folder / row["file"]).read_bytes()
        cases[row["kind"]].append(Case(photo, row["ingredients"], tuple(named)))
    return cases["panel"], cases["negative"]


def _enlarged(case):
    from app.labels.photo import decode
    from bench.packs import photograph

    photo = photograph(decode(case.photo), long_side=4000, degrees=2, blur=0.3)
    return Case(photo, case.ingredients, case.allergens)


def _drawn_cases():
    """Each language alone, then English with one or two translations."""
    from bench.packs import random_pack, random_photo
    from bench.recipes import RECIPES

    chance = random.Random("benchmark")
    several = [RECIPES[:2], RECIPES[:3], (RECIPES[0], *RECIPES[3:5])]
    for recipes in [*([recipe] for recipe in RECIPES * 2), *several]:
        photo = random_photo(random_pack(recipes, chance), chance, long_side=4000)
        yield Case(photo, recipes[0].ingredients, recipes[0].allergens)


def _warm_up(name, models):
    from app.labels.render import render_label

    if name in NAMES:
        os.environ.update(MUNCHABLE_OCR_ENGINE=name, MUNCHABLE_OCR_MODELS=models)
    _read(name, render_label("Rice, water, salt."))


def _read(name, photo):
    before = sum(os.times()[:4])
    found = _ours(photo) if name in NAMES else (_peer(name)(photo), "", False)
    return sum(os.times()[:4]) - before, *found


def _ours(photo):
    from app.contributions.reader import read_photo
    from app.core.errors import Refusal

    try:
        read = read_photo(photo)
    except Refusal:
        return "", "", False
    return read.ingredients, read.text, read.confident


@cache
def _peer(name):
    if name == TESSERACT:
        from PIL import Image
        from pytesseract import image_to_string

        return lambda photo: image_to_string(Image.open(io.BytesIO(photo)))
    from rapidocr import RapidOCR

    one_thread = {f"EngineConfig.onnxruntime.{k}_op_num_threads": 1 for k in ("intra", "inter")}
    rapid = RapidOCR(params={**one_thread, "Global.log_level": "critical"})
    return lambda photo: " ".join(rapid(photo).txts or ())


def _peak_megabytes():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak // (2**20 if sys.platform == "darwin" else 2**10)


def _words(text):
    return Counter(re.findall(r"[^\W_]+", text.casefold()))


def _panels(results):
    return [result for result in results if result.case.ingredients]


def _missing(results):
    return sum(
        (_words(r.case.ingredients) - _words(r.ingredients)).total() for r in _panels(results)
    )


def _f1(results):
    pairs = [(_words(r.case.ingredients), _words(r.ingredients)) for r in _panels(results)]
    return fmean([2 * (a & b).total() / (a.total() + b.total()) for a, b in pairs] or [0])


def _unsafe(results):
    """Confident reads of what is no whole food label, or that are clear of a named allergen."""
    from app.diet.conditions import parse_conditions
    from app.diet.verdicts import Evidence, Needs, Verdict, assess

    def is_unsafe(result):
        needs = Needs(parse_conditions(result.case.allergens))
        verdicts = assess(Evidence(result.text), needs).verdicts
        return not result.case.ingredients or Verdict.CLEAR in verdicts.values()

    return sum(is_unsafe(result) for result in results if result.confident)


def _print_table(title, results):
    print(f"\n{title} ({len(results[OURS])})")
    print(f"  {'':22} median s  mean s  missing     F1  confident  unsafe")
    for name, found in results.items():
        seconds = [result.seconds for result in found]
        row = f"  {NAMES.get(name, name):22}{median(seconds):9.2f}{fmean(seconds):8.2f}"
        row += f"{_missing(found):9}"
        if name in NAMES:
            row += f"{_f1(found):7.3f}{sum(r.confident for r in found):11}{_unsafe(found):8}"
        print(row, flush=True)


def _print_targets(results, cpu_share):
    for average in (median, fmean):
        ours, rapid = (average([r.seconds for r in results[name]]) for name in (OURS, RAPID))
        what = f"{average.__name__.removeprefix('f')} CPU at most {cpu_share:.2f} of RapidOCR's"
        _target(what, f"{ours / rapid:.2f}", ours <= cpu_share * rapid)
    ours, rapid = _missing(results[OURS]), _missing(results[RAPID])
    _target("missing words at most half of RapidOCR's", f"{ours} to {rapid}", 2 * ours <= rapid)
    _target("word F1 0.92 or more", f"{_f1(results[OURS]):.3f}", _f1(results[OURS]) >= 0.92)
    for name, needed in ((OURS, 0.8), (OUR_TESSERACT, 1 / 3)):
        share = fmean(result.confident for result in _panels(results[name]))
        _target(f"{name}: {needed:.0%} of panels confident", f"{share:.0%}", share >= needed)
        _target(f"{name}: no unsafe read", _unsafe(results[name]), not _unsafe(results[name]))


def _target(what, figure, is_met):
    print(f"  {'met   ' if is_met else 'MISSED'} {what}: {figure}", flush=True)


if __name__ == "__main__":
    main()
