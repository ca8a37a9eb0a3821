"""One product of an Open Food Facts export, checked and made ready to store."""

import html
import re
from collections.abc import Mapping
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from app.catalog.barcodes import canonical
from app.catalog.names import search_words, tidy
from app.core.errors import Refusal

MAX_TEXT_LENGTH = 10_000

# The only fields that are ever read. The website's export has a name and a text per language.
FIELD = re.compile(
    r"code|lc|lang|brands|(allergens|traces)(_tags)?|(product_name|ingredients_text)(_[a-z]{2})?"
)
ENTITY = re.compile(r"&#?\w{1,8};")


class Skip(StrEnum):
    """Why a row is left out. A refused barcode is counted under its own error word."""

    WRONG_COLUMNS = "wrong_column_count"
    BAD_QUOTING = "bad_quoting"
    BAD_JSON = "bad_json"
    NOT_UTF8 = "not_utf8"
    TOO_LONG = "too_long"
    NO_INGREDIENTS = "no_ingredients"
    ALREADY_IMPORTED = "already_imported"


class Row(NamedTuple):
    barcode: str
    text: str
    allergen_tags: str
    trace_tags: str
    name: str
    brand: str
    words: str


def row_from(fields: Mapping[str, str]) -> Row | str:
    """The row that these fields make, or the reason to skip them."""
    text = _in_own_language(fields, "ingredients_text")
    if not text:
        return Skip.NO_INGREDIENTS
    try:
        barcode = canonical(fields.get("code", ""))
    except Refusal as refusal:
        return refusal.error
    allergens = f"{fields.get('allergens_tags', '')},{fields.get('allergens', '')}"
    traces = f"{fields.get('traces_tags', '')},{fields.get('traces', '')}"
    # Cutting any of these short could drop a trigger.
    if max(len(text), len(allergens), len(traces)) > MAX_TEXT_LENGTH:
        return Skip.TOO_LONG
    name = tidy(_in_own_language(fields, "product_name"))
    brand = tidy(_plain(fields.get("brands", "")))
    return Row(
        barcode, text, _tags(allergens), _tags(traces), name, brand, search_words(name, brand)
    )


def _in_own_language(fields: Mapping[str, str], field: str) -> str:
    """The field as on the pack, or else in English, or else in any language."""
    if value := _plain(fields.get(field, "")):
        return value
    language = (fields.get("lc") or fields.get("lang", "")).strip().lower()
    others = sorted(name for name in fields if name.startswith(field))
    names = (f"{field}_{language}", f"{field}_en", *others)
    return next(filter(None, (_plain(fields.get(name, "")) for name in names)), "")


def _plain(value: str) -> str:
    if "&" in value:
        value = ENTITY.sub(lambda entity: html.unescape(entity[0]), value)
    # PostgreSQL cannot store a NUL.
    return value.replace("\0", " ").replace("\r\n", "\n").strip()


@lru_cache(maxsize=1024)
def _tags(listed: str) -> str:
    """Sorted, so that the same tags in another order are not a change."""
    return ",".join(sorted({tag.strip() for tag in _plain(listed).split(",")} - {""}))
