"""From loose lines to columns of rows in reading order, by geometry alone."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from app.labels.ocr.lines import Line, Word, legibility

FURTHEST_ROW = 3.2
"""In line heights, as all distances here are. A column goes on across one missing line."""


class Row:
    """Words side by side, measured on the page once it is turned upright."""

    def __init__(self, words: Sequence[Word], forward: complex) -> None:
        self.words, self.forward = tuple(words), forward
        ends = np.array([(word.start, word.end) for word in words]) / forward
        self.starts, self.ends = ends[:, 0].real, ends[:, 1].real
        self.left, self.right = float(self.starts[0]), float(self.ends[-1])
        self.width = max(1.0, self.right - self.left)
        widths = np.abs(self.ends - self.starts) + 1
        self.height = float(np.average([word.strip.height for word in words], weights=widths))
        middle = np.sort(ends.ravel())
        self._xs: list[float] = middle.real.tolist()
        self._ys: list[float] = middle.imag.tolist()
        self.top, self.bottom = min(self._ys), max(self._ys)
        self.legibility = legibility(words)

    def y(self, x: float) -> float:
        at = bisect(self._xs, x)
        if not 0 < at < len(self._xs):
            return self._ys[-1 if at else 0]
        (x0, x1), (y0, y1) = self._xs[at - 1 : at + 1], self._ys[at - 1 : at + 1]
        return y0 + (y1 - y0) * (x - x0) / (x1 - x0)

    def near(self, rows: Sequence["Row"], heights: float) -> list["Row"]:
        """A quick way to rule out the rows that are far above or below."""
        top, bottom = self.top - heights * self.height, self.bottom + heights * self.height
        return [row for row in rows if row.bottom > top and row.top < bottom]

    def overlap(self, other: "Row") -> float:
        return min(self.right, other.right) - max(self.left, other.left)

    def drop(self, other: "Row") -> float:
        """How far the other row is below this one, where they overlap or come closest."""
        x = (max(self.left, other.left) + min(self.right, other.right)) / 2
        return other.y(x) - self.y(x)

    def on_photo(self, x: float, drop: float = 0) -> complex:
        return complex(x, self.y(x) + drop) * self.forward


Column = list[Row]


def columns(lines: Sequence[Line]) -> list[Column]:
    """The pack's columns, from the top down. Print that runs another way has columns of its own."""
    found = []
    for forward, group in _by_direction(lines):
        rows = [Row(line, forward) for line in group]
        pieces = [piece for row in rows for piece in _split_at_gutters(row, rows)]
        found += _chain(_join_pieces(pieces))
    return found


def _by_direction(lines: Sequence[Line]) -> Iterator[tuple[complex, list[Line]]]:
    def pull(line: Line) -> complex:
        return (line[-1].end - line[0].start) * (legibility(line) + 0.01)

    # Fourth powers make the four quarter turns agree on the page's one slant.
    slant = np.exp(0.25j * np.angle(sum(pull(line) ** 4 for line in lines)))
    groups = defaultdict(list)
    for line in lines:
        groups[round(np.angle(line[0].strip.direction / slant) / (np.pi / 2)) % 4].append(line)
    for quarters, group in groups.items():
        yield complex(slant * 1j**quarters), group


def _split_at_gutters(row: Row, rows: Sequence[Row]) -> list[Row]:
    """A detector may run one line across two columns."""
    gaps = row.starts[1:] - row.ends[:-1]
    wide = [at for at, gap in enumerate(gaps, start=1) if gap > 0.45 * row.height]
    cuts = [i for i in wide if _is_gutter(row, row.ends[i - 1], row.starts[i], rows)]
    edges = [0, *cuts, len(row.words)]
    return [Row(row.words[start:end], row.forward) for start, end in pairwise(edges)]


def _is_gutter(row: Row, left: float, right: float, rows: Sequence[Row]) -> bool:
    """Whether a gap in a row goes on up or down the page, along the edge of a column."""
    size, y = row.height, row.y(right)
    near = [(other, (other.y(right) - y) / size) for other in row.near(rows, 5)]
    near = [(other, drop) for other, drop in near if 0.5 < abs(drop) < 5]
    crossing = [drop for other, drop in near if _crosses(other, left, right)]
    top = max((drop for drop in crossing if drop < 0), default=-5)
    bottom = min((drop for drop in crossing if drop > 0), default=5)
    beside = [other for other, drop in near if top < drop < bottom]
    on_left = [other for other in beside if other.right < right]
    on_right = [other for other in beside if other.left > left]
    edges = (
        [other.left - right for other in on_right if other.width > 3 * size],
        [other.right - left for other in on_left if other.width > 3 * size],
    )
    aligned = max(sum(abs(offset) < 0.6 * size for offset in edge) for edge in edges)
    # Ragged rows can line up by chance, but then there is no column on the other side.
    return bool(on_left and on_right) and aligned >= (3 if top > -2 or bottom < 2 else 2)


def _crosses(row: Row, left: float, right: float) -> bool:
    return row.left < left - row.height / 2 and row.right > right + row.height / 2


def _join_pieces(pieces: Sequence[Row]) -> list[Row]:
    """A detector may also break one line, at a wide space or a change of type."""
    links = []
    for first in pieces:
        for second in first.near(pieces, 1):
            size, gap = max(first.height, second.height), second.left - first.right
            if (
                -size < gap < 12 * size
                and first.left < second.left
                and first.right < second.right
                and size < 1.7 * min(first.height, second.height)
                and abs(first.drop(second)) < 0.45 * size
                and (gap < 1.5 * size or _is_bridged(first, second, pieces))
                and not _is_gutter(first, first.right, second.left, pieces)
            ):
                links.append((gap, first, second))
    runs = _runs(pieces, links)
    return [Row([word for piece in run for word in piece.words], run[0].forward) for run in runs]


def _is_bridged(first: Row, second: Row, rows: Sequence[Row]) -> bool:
    return any(
        _crosses(row, first.right, second.left) and abs(first.drop(row)) < 2.6 * first.height
        for row in rows
    )


def _chain(rows: Sequence[Row]) -> list[Column]:
    links = []
    for upper in rows:
        for lower in upper.near(rows, 2 * FURTHEST_ROW):
            if upper.overlap(lower) > 0.3 * min(upper.width, lower.width):
                size = min(upper.height, lower.height)
                drop = upper.drop(lower) / size
                if 0.45 < drop < FURTHEST_ROW * (upper.height + lower.height) / 2 / size:
                    indent = min(abs(upper.left - lower.left) / size, 8)
                    doubt = 2 - upper.legibility - lower.legibility
                    links.append((drop + 0.06 * indent + 0.3 * doubt, upper, lower))
    return sorted(_runs(rows, links), key=lambda column: column[0].y(column[0].left))


def _runs(rows: Sequence[Row], links: list[tuple[float, Row, Row]]) -> list[list[Row]]:
    """Chains made of the cheapest links, with at most one into each row and one out."""
    following: dict[Row, Row] = {}
    followers = set()
    for _, first, second in sorted(links, key=lambda link: link[0]):
        last = second
        while last in following:
            last = following[last]
        if first not in following and second not in followers and last is not first:
            following[first] = second
            followers.add(second)
    runs = [[row] for row in rows if row not in followers]
    for run in runs:
        while run[-1] in following:
            run.append(following[run[-1]])
    return runs
