"""Reading the three Open Food Facts exports a row at a time. The content says which it is."""

import csv
import gzip
import json
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterator
from io import BufferedReader
from itertools import chain, islice, pairwise
from operator import itemgetter

from app.catalog.export_rows import FIELD, Row, Skip, row_from
from app.core.errors import Refusal

MAX_LINE_BYTES = 8 << 20
BUFFER_BYTES = 1 << 20
LINES_ABOVE_HEADER = 20
GZIP_MAGIC = b"\x1f\x8b"

# A row's wanted fields by name, or why it cannot be read.
Fields = dict[str, str] | Skip


def read_export(file: BufferedReader) -> Iterator[Row | str]:
    """Each row of the file, or the reason to skip it."""
    if file.peek(2).startswith(GZIP_MAGIC):
        file = BufferedReader(gzip.GzipFile(fileobj=file), BUFFER_BYTES)
    try:
        for fields in _records(_lines(file)):
            yield row_from(fields) if isinstance(fields, dict) else fields
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise Refusal(
            "damaged_export",
            "The gzip data is cut short or damaged. Download it again, and import that.",
        ) from None


def _lines(file: BufferedReader) -> Iterator[bytes]:
    while line := file.readline(MAX_LINE_BYTES):
        if len(line) == MAX_LINE_BYTES:
            raise Refusal("line_too_long", f"A line is over {MAX_LINE_BYTES >> 20} MB long.")
        yield line


def _records(lines: Iterator[bytes]) -> Iterator[Fields]:
    for line in islice(lines, LINES_ABOVE_HEADER):
        line = line.removeprefix(BOM_UTF8).strip(b"\r\n")
        if b"\r" in line:
            raise Refusal("not_an_export", "Lines end in CR alone. Save the file with LF or CRLF.")
        if line.lstrip().startswith(b"{"):
            return _json_lines(chain([line], lines))
        if line.strip() == b"[":
            raise Refusal("not_an_export", "That is a JSON array. Give one product on each line.")
        header = line.decode(errors="replace")
        for separator in "\t,;|":
            names = [name.strip(' "').lower().replace(" ", "_") for name in header.split(separator)]
            if "code" not in names or not any(map(_is_ingredients, names)):
                continue
            # The full export never quotes. The website's does, and so does a spreadsheet.
            by_website = "lc" in names or "ingredients_text" not in names
            if separator == "\t" and not by_website and '"' not in header:
                return _unquoted(lines, names)
            return _quoted(lines, names, separator)
    raise Refusal(
        "not_an_export",
        "That is not an Open Food Facts export. It must be UTF-8, and either JSON Lines or a table "
        "with the columns code and ingredients_text.",
    )


def _is_ingredients(name: str) -> bool:
    return name.startswith("ingredients_text") and FIELD.fullmatch(name) is not None


def _wanted(names: list[str]) -> dict[str, int]:
    wanted = [name for name in names if FIELD.fullmatch(name)]
    if twice := next((name for name in wanted if wanted.count(name) > 1), None):
        raise Refusal("not_an_export", f"The header has two columns called {twice}.")
    return {name: names.index(name) for name in wanted}


def _unquoted(lines: Iterator[bytes], names: list[str]) -> Iterator[Fields]:
    """The full export. Its later columns are only counted, and only wanted ones are decoded."""
    wanted, tabs = _wanted(names), len(names) - 1
    pick, splits = itemgetter(*wanted.values()), max(wanted.values()) + 1

    def goes_on_in(neighbour: bytes, cell: bytes) -> bool:
        """A spreadsheet quotes a cell of several lines. At a row's edge, one passes for a row."""
        return cell.count(b'"') % 2 == 1 and bool(neighbour) and neighbour.count(b"\t") < tabs

    for (above, line), (_, below) in pairwise(pairwise(chain([b""], lines, [b""]))):
        if line.isspace():
            continue
        cells = line.split(b"\t", splits)
        if (
            len(cells) - 1 + cells[-1].count(b"\t") != tabs
            or (cells[0].endswith(b'"') and goes_on_in(above, cells[0]))
            or (cells[-1].startswith(b'"') and goes_on_in(below, cells[-1]))
        ):
            yield Skip.WRONG_COLUMNS
            continue
        try:
            yield dict(zip(wanted, map(bytes.decode, pick(cells)), strict=True))
        except UnicodeDecodeError:
            yield Skip.NOT_UTF8


def _quoted(lines: Iterator[bytes], names: list[str], separator: str) -> Iterator[Fields]:
    wanted = _wanted(names)
    decoded = (line.decode(errors="surrogateescape") for line in lines)
    reader = csv.reader(decoded, delimiter=separator, strict=True)
    while True:
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            yield Skip.BAD_QUOTING
            continue
        if not any(map(str.strip, cells)):
            continue
        if len(cells) != len(names):
            yield Skip.WRONG_COLUMNS
        else:
            yield _if_utf8({name: cells[column] for name, column in wanted.items()})


def _json_lines(lines: Iterator[bytes]) -> Iterator[Fields]:
    for line in lines:
        if not line.strip():
            continue
        try:
            product = json.loads(line)
        except UnicodeDecodeError:
            yield Skip.NOT_UTF8
        except (ValueError, RecursionError):
            yield Skip.BAD_JSON
        else:
            yield _json_fields(product) if isinstance(product, dict) else Skip.BAD_JSON


def _json_fields(product: dict[str, object]) -> Fields:
    fields = {}
    for name in filter(FIELD.fullmatch, product):
        values = value if isinstance(value := product[name], list) else [value]
        if any(isinstance(each, dict | list) for each in values):
            return Skip.BAD_JSON
        fields[name] = ", ".join(str(each) for each in values if each is not None)
    return _if_utf8(fields)


def _if_utf8(fields: dict[str, str]) -> Fields:
    try:
        "".join(fields.values()).encode()
    except UnicodeEncodeError:
        return Skip.NOT_UTF8
    return fields
