"""Whole packs drawn, spoilt and photographed, for the reader's benchmark and tests."""

import io
import random
from dataclasses import dataclass, field

import cv2
import numpy as np
from PIL import Image

from app.labels.pixels import text_width, write
from app.labels.render import BOLD, REGULAR
from bench.recipes import HEADINGS, STORAGE, TABLES, Recipe

SIZE, MARGIN, TABLE_WIDTH = 30, 60, 520
COLOURS = (
    ((25, 25, 25), (228, 224, 214)),
    ((245, 245, 240), (130, 25, 35)),
    ((20, 40, 100), (235, 205, 95)),
    ((250, 250, 250), (30, 70, 60)),
    ((60, 35, 20), (195, 160, 120)),
)
"""Ink and paper."""


@dataclass
class Pack:
    """`rows` holds the box (left, top, right, bottom) of each row of each named paragraph."""

    ink: tuple[int, int, int]
    paper: tuple[int, int, int]
    pixels: np.ndarray
    rows: dict[str, list[tuple[int, int, int, int]]] = field(default_factory=dict)

    def write(self, text, x, y, weight=REGULAR):
        return write(self.pixels, text, (x, y + SIZE), self.ink, SIZE, weight)

    def erase(self, box):
        left, top, right, bottom = box
        self.pixels[top:bottom, left:right] = self.paper

    def glare(self, x, y, width, height):
        """A highlight that burns out an ellipse of these radii, and fades around it."""
        ys, xs = np.ogrid[: self.pixels.shape[0], : self.pixels.shape[1]]
        distance = np.hypot((xs - x) / width, (ys - y) / height)
        light = np.clip((1.5 - distance) * 2, 0, 1)[..., None]
        self.pixels = (self.pixels * (1 - light) + 255 * light).astype(np.uint8)


def draw_pack(
    *recipes: Recipe,
    colours=COLOURS[0],
    width=820,
    pitch=38,
    table="right",
    hyphenate=False,
    far_warning=False,
) -> Pack:
    """The back of a pack: each recipe's list and warning, a nutrition table and an address."""
    first = recipes[0]
    pack = Pack(*colours, np.full((3000, width + TABLE_WIDTH + 150, 3), colours[1], np.uint8))
    paragraphs = []
    for recipe in recipes:
        name = "" if recipe is first else recipe.language
        paragraphs.append((f"list{name}", f"{HEADINGS[recipe.language]} {recipe.ingredients}"))
        paragraphs.append((f"warning{name}", recipe.warning))
    paragraphs.append(("storage", STORAGE[first.language]))
    paragraphs.append(("address", "Munchable Foods, 12 Example Road, Exampleton EX1 2AB"))
    if far_warning:
        paragraphs += [*[("space", " ")] * 5, paragraphs.pop(1)]

    left, y = MARGIN + (TABLE_WIDTH + 30) * (table == "left"), MARGIN
    for name, text in paragraphs:
        for row in _wrap(text, width, hyphenate) if text else ():
            box = (left, y + 3, pack.write(row, left, y), y + pitch + 1)
            pack.rows.setdefault(name, []).append(box)
            y += pitch
        y += pitch // 4
    corner = {"left": (MARGIN, MARGIN), "right": (left + width + 30, MARGIN), "below": (left, y)}
    bottom = _draw_table(pack, first.language, *corner[table])
    right = left + width + MARGIN if table == "below" else None
    pack.pixels = pack.pixels[: max(y, bottom) + MARGIN, :right].copy()
    return pack


def photograph(pixels, *, long_side=1600, curve=0.0, degrees=0.0, blur=0.7, fill=0.9, seed=0):
    """A JPEG of the pack on a shelf. `curve` is how far round a can its edges go, in radians."""
    height, width = pixels.shape[:2]
    if curve:
        across = np.arcsin(np.linspace(-1, 1, width) * np.sin(curve))
        xs, ys = np.meshgrid((across / curve + 1) * (width - 1) / 2, np.arange(height))
        ys = ys + (1 - np.cos(across)) * 0.25 * (ys - 0.2 * height)
        pixels = cv2.remap(
            pixels, xs.astype("f"), ys.astype("f"), cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
        )
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    extent = np.abs(turn[:, :2]) @ (width, height)
    frame = np.array((4, 3) if extent[0] > extent[1] else (3, 4)) * long_side // 4
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, fill * min(frame / extent))
    turn[:, 2] += (frame - (width, height)) / 2
    photo = cv2.warpAffine(pixels, turn, frame, None, cv2.INTER_CUBIC, borderValue=(90, 80, 70))
    photo = cv2.GaussianBlur(photo, (0, 0), blur * long_side / 1600)
    grain = np.random.default_rng(seed).integers(0, 12, photo.shape, np.uint8)
    return encode(cv2.subtract(photo, grain))


def encode(pixels, image_format="JPEG", **options):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, image_format, **{"quality": 88, **options})
    return file.getvalue()


def random_pack(recipes, chance: random.Random) -> Pack:
    return draw_pack(
        *recipes,
        colours=chance.choice(COLOURS),
        width=chance.randrange(600, 1100),
        pitch=chance.randrange(33, 42),
        table=chance.choice(("left", "right", "below")),
        hyphenate=chance.random() < 0.4,
        far_warning=chance.random() < 0.3,
    )


def random_photo(pack: Pack, chance: random.Random, long_side: int) -> bytes:
    """Condensed or not, flat or curved, askew, and one time in three sideways or upside down."""
    pixels = cv2.resize(pack.pixels, None, fx=chance.uniform(0.75, 1), fy=1)
    return photograph(
        pixels,
        long_side=long_side,
        curve=chance.choice((0, 0.5, 0.8)),
        degrees=chance.choice((0, 0, 0, 0, 0, 0, 90, 180, 270)) + chance.uniform(-7, 7),
        blur=chance.uniform(0.5, 1.2),
        fill=chance.uniform(0.6, 0.95),
    )


def _wrap(text, width, hyphenate):
    def fits(row):
        return text_width(row, SIZE, REGULAR) <= width

    rows = [""]
    for word in text.split():
        half = len(word) // 2
        if fits(f"{rows[-1]} {word}"):
            rows[-1] = f"{rows[-1]} {word}".strip()
        elif hyphenate and half > 3 and word[:-1].isalpha() and fits(f"{rows[-1]} {word[:half]}-"):
            rows[-1:] = f"{rows[-1]} {word[:half]}-", word[half:]
        else:
            rows.append(word)
    return rows


def _draw_table(pack, language, left, top):
    title, *nutrients = TABLES[language].split("/")
    pack.write(title, left + 12, top, BOLD)
    for number, nutrient in enumerate(nutrients, start=1):
        y = top + 46 * number
        cv2.line(pack.pixels, (left, y - 3), (left + TABLE_WIDTH, y - 3), pack.ink, 1)
        pack.write(nutrient, left + 12, y)
        pack.write(f"{number * 7 % 23}.{number} g" if number > 1 else "1890 kJ", left + 380, y)
    cv2.rectangle(pack.pixels, (left, top - 6), (left + TABLE_WIDTH, y + 44), pack.ink, 2)
    return y + 44
