"""`make soak`. Replay one seed with `python -m tests.simulation --seeds 1 --first N`."""

import gc
import logging
import sys
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

import click

from tests.simulation.year import simulate


def attempt(seed):
    logging.disable()
    try:
        return simulate(seed)
    except Exception:
        traceback.print_exc()
        return Counter(broken=1)


@click.command()
@click.option("--seeds", default=200)
@click.option("--first", default=0)
@click.option("--processes", type=int)
def soak(seeds, first, processes):
    # A year allocates millions of short-lived objects.
    gc.freeze()
    gc.set_threshold(100_000)
    total = Counter()
    numbers = range(first, first + seeds)
    with ProcessPoolExecutor(processes) as pool:
        for seed, tally in zip(numbers, pool.map(attempt, numbers), strict=True):
            failed = tally["lost"] or tally["doubled"] or tally["broken"]
            click.echo(f"seed {seed}: {'FAILED' if failed else 'ok'} {dict(tally)}")
            total.update(tally, failed=int(bool(failed)))
    click.echo(f"{seeds} seeds: {dict(total)}")
    click.echo(f"{total['lost']} lost, {total['doubled']} doubled, {total['failed']} seeds failed")
    sys.exit(bool(total["failed"]))


if __name__ == "__main__":
    soak()
