"""Import, lookup and search on a large catalogue: `python -m bench.catalog [--rows N]`.

The export is invented, in the full export's shape: 210 columns and about 3.2 KB a row. Every row
is importable, which is the most work. A million rows need 4 GB of temporary disk.
"""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import accumulate, islice
from pathlib import Path
from typing import NamedTuple

import click

SMALL_ROWS = 10_000
REQUESTS = 600

COLUMNS = 210
POSITIONS = {
    "code": 0,
    "product_name": 10,
    "brands": 18,
    "ingredients_text": 42,
    "allergens": 45,
    "traces": 47,
    "traces_tags": 48,
}
# The export's long cells: addresses, categories, ingredient tags and states.
WIDTHS = {1: 90, 22: 110, 23: 90, 43: 420, 65: 420, 66: 400, 67: 370, 71: 110, 82: 90, 83: 90}
COMMON_WORDS = (
    "chocolate organic milk cheese sauce chicken cream crème original dark butter yogurt bread "
    "strawberry cookies juice vanilla rice sweet tomato pâte almond chips mix beans honey"
)
INGREDIENTS = (
    "sugar,salt,water,wheat flour,sunflower oil,cocoa butter,skimmed milk powder,rice flour,"
    "glucose syrup,emulsifier (soya lecithin),citric acid,natural flavouring,maize starch,yeast,"
    "tomato purée,onion,hazelnuts,whole egg,black pepper,spirit vinegar,potato,oats,dextrose,honey"
)
TAGS = ["", "", "en:milk", "en:gluten,en:milk", "en:nuts,en:soybeans", "en:eggs"]

PEER = """
import csv, sys
with open(sys.argv[1], encoding="utf-8", newline="") as file:
    for row in csv.DictReader(file, delimiter="\\t", quoting=csv.QUOTE_NONE):
        pass
"""


class Run(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    output: bytes


def products(rows: int, shuffled: bool) -> Iterator[dict[str, str]]:
    """Words and brands follow Zipf's law, so some match a tenth of the catalogue."""
    pick = random.Random(5)
    syllables = [first + vowel for first in "bcdfghlmnprstv" for vowel in "aeiou"]
    coined = ["".join(pick.choices(syllables, k=pick.randint(2, 4))) for _ in range(80_000)]
    words, brands = COMMON_WORDS.split() + coined[:50_000], coined[50_000:]
    weights = list(accumulate(1 / (rank + 3) for rank in range(len(words))))
    brand_weights, ingredients = weights[: len(brands)], INGREDIENTS.split(",")
    for row in range(rows):
        body = f"952{row * (387_420_489 if shuffled else 199) % 10**9:09}"
        check = -(sum(map(int, body[::2])) + 3 * sum(map(int, body[1::2]))) % 10
        name = pick.choices(words, cum_weights=weights, k=pick.randint(2, 6))
        traces = pick.choice(TAGS)
        yield {
            "code": f"{body}{check}",
            "product_name": " ".join(name).capitalize(),
            "brands": pick.choices(brands, cum_weights=brand_weights)[0].title(),
            "ingredients_text": ", ".join(pick.choices(ingredients, k=pick.randint(4, 36))) + ".",
            "allergens": pick.choice(TAGS),
            "traces": traces,
            "traces_tags": traces,
        }


def write_export(path: Path, rows: int, shuffled: bool) -> list[dict[str, str]]:
    """Write the file, and return products from all through it to ask for later."""
    names = {column: name for name, column in POSITIONS.items()}
    cells = ["x" * WIDTHS.get(n, 11 if n < 120 and n % 2 else 0) for n in range(COLUMNS)]
    sample = []
    with path.open("w", encoding="utf-8") as file:
        print(*(names.get(n, f"column_{n}") for n in range(COLUMNS)), sep="\t", file=file)
        for row, product in enumerate(products(rows, shuffled)):
            for name, value in product.items():
                cells[POSITIONS[name]] = value
            file.write("\t".join(cells) + "\n")
            if row % (rows // REQUESTS) == 0:
                sample.append(product)
    return sample[:REQUESTS]


def run(*arguments: object, home: Path) -> Run:
    inherited = {name: os.environ[name] for name in ("PATH", "TMPDIR") if name in os.environ}
    started = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-c", *map(str, arguments)],
        env={**inherited, "MUNCHABLE_HOME": str(home)},
        stdout=subprocess.PIPE,
    ) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"{arguments} failed")
    megabytes = usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
    return Run(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes, output)


def import_into(home: Path, export: Path, rows: int) -> Run:
    result = run("from app.cli import main; main()", "import", export, "--json", home=home)
    if (imported := json.loads(result.output)["imported"]) != rows:
        raise click.ClickException(f"imported {imported:,} of {rows:,} rows")
    return result


def asker(home: Path):
    """A function that times one request by a device with three conditions, in CPU seconds."""
    # Imported late, since a child process's peak memory starts from its parent's.
    from app.factory import create_app

    app = create_app(database_url=f"sqlite:///{home}/munchable.db", secret_key="benchmark")
    client = app.test_client(use_cookies=False)
    headers = {"Authorization": f"Bearer {client.post('/api/devices').json['token']}"}
    profile = {"conditions": ["coeliac", "ibs", "milk"], "consent": True}
    client.put("/api/profile", json=profile, headers=headers)

    def ask(path: str, expected: str, **query: str) -> float:
        started = time.process_time()
        answer = client.get(path, query_string=query, headers=headers)
        seconds = time.process_time() - started
        if not answer.json.get(expected):
            raise click.ClickException(f"{path} {query} gave no {expected}")
        return seconds

    return ask


def keystrokes(sample: list[dict[str, str]]) -> Iterator[str]:
    """What the box holds after each letter of a name's first three words."""
    for product in sample:
        name = " ".join(product["product_name"].split()[:3])
        yield from (name[: end + 1] for end, letter in enumerate(name) if letter != " ")


def judge(what: str, figures: str, value: float, target: float, unit: str = "x") -> None:
    verdict = "met" if value <= target else "MISSED"
    click.echo(f"{what:<24}{figures:<46}{value:7.2f}{unit:<4}target {target}{unit}: {verdict}")


def time_requests(small_home: Path, small_sample: list, home: Path, sample: list) -> None:
    ask_small, ask = asker(small_home), asker(home)
    typed = list(islice(keystrokes(sample), REQUESTS))
    timings = [
        (
            ask_small("/api/lookup", "verdict", barcode=few["code"]),
            ask("/api/lookup", "verdict", barcode=many["code"]),
            ask("/api/search", "products", q=words),
        )
        for few, many, words in zip(small_sample, sample, typed, strict=True)
    ]
    small, large, searches = ([1000 * t for t in column] for column in zip(*timings, strict=True))
    base, lookup = statistics.median(small), statistics.median(large)
    judge("lookup, median", f"{lookup:.2f} ms; {base:.2f} on {SMALL_ROWS:,} rows", lookup / base, 2)
    percentiles = statistics.quantiles(searches, n=100)
    for name, search in (("median", percentiles[49]), ("95th percentile", percentiles[94])):
        judge(f"search, {name}", f"{search:.2f} ms; a lookup {lookup:.2f}", search / lookup, 10)


@click.command()
@click.option("--rows", type=click.IntRange(min=SMALL_ROWS), default=1_000_000, show_default=True)
@click.option("--shuffled", is_flag=True, help="Put barcodes in no order, which is harder.")
def main(rows: int, shuffled: bool) -> None:
    os.environ["RATELIMIT_ENABLED"] = "false"
    with tempfile.TemporaryDirectory(prefix="munchable-bench-") as folder:
        export, small_home, home = (Path(folder, name) for name in ("off.csv", "small", "large"))
        small_sample = write_export(export, SMALL_ROWS, shuffled)
        import_into(small_home, export, SMALL_ROWS)
        sample = write_export(export, rows, shuffled)
        peer, ours = run(PEER, export, home=home), import_into(home, export, rows)
        click.echo(f"{rows:,} rows, {export.stat().st_size / 1e9:.1f} GB")
        for clock, mine, theirs in (("wall", ours.wall, peer.wall), ("CPU", ours.cpu, peer.cpu)):
            figures = f"{mine:.1f} s; csv.DictReader {theirs:.1f}"
            judge(f"import, {clock}", figures, mine / theirs, 1.5)
        judge("import, peak memory", "", ours.megabytes, 300, " MB")
        time_requests(small_home, small_sample, home, sample)


if __name__ == "__main__":
    main()
