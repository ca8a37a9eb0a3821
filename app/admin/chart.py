"""The geometry of a stacked bar chart. The template draws it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

WIDTH, HEIGHT = 400, 190
LEFT, TOP, BOTTOM = 52, 10, 168
GRID_STEPS = 4


@dataclass(frozen=True)
class Bar:
    column: int
    series: int
    value: int
    x: float
    y: float
    height: float


@dataclass(frozen=True)
class Chart:
    bars: list[Bar]
    bar_width: float
    # The middle of each column, and the value and height of each grid line.
    centres: list[float]
    grid: list[tuple[int, float]]

    width, height, left = WIDTH, HEIGHT, LEFT


def stacked(columns: Sequence[Sequence[int]], smallest_step: int = 1) -> Chart:
    step = _round_step(max(map(sum, columns)) / GRID_STEPS, smallest_step)
    scale = (BOTTOM - TOP) / (step * GRID_STEPS)
    pitch = (WIDTH - LEFT) / len(columns)
    centres = [round(LEFT + pitch * (column + 0.5), 1) for column in range(len(columns))]
    bar_width = round(pitch * 0.7, 1)
    bars = [
        Bar(
            column,
            series,
            value,
            x=round(centres[column] - bar_width / 2, 1),
            y=round(BOTTOM - sum(values[: series + 1]) * scale, 1),
            height=round(value * scale, 1),
        )
        for column, values in enumerate(columns)
        for series, value in enumerate(values)
        if value
    ]
    grid = [(step * n, round(BOTTOM - step * n * scale, 1)) for n in range(GRID_STEPS + 1)]
    return Chart(bars, bar_width, centres, grid)


def _round_step(at_least: float, smallest: int) -> int:
    steps = (smallest * digit * 10**power for power in count() for digit in (1, 2, 5))
    return int(next(step for step in steps if step >= at_least))
