import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.catalog import export_formats
from app.catalog.export_formats import read_export
from app.catalog.export_rows import Row
from app.core.errors import Refusal
from tests.catalog.support import BARCODE, json_lines, opened
from tests.support import real_data

HEADER = "code\turl\tproduct_name\tbrands\tingredients_text\tallergens\ttraces_tags\tsalt_100g\n"
LINE = f'{BARCODE}\tu\t"Big" pâté\tAlder\t"Pork, milk\ten:milk\ten:nuts,en:eggs\t1\n'
WEBSITE = (
    "code\tlc\tproduct_name_en\tproduct_name_fr\tbrands\tingredients_text_en\tingredients_text_fr"
    "\tallergens_tags\ttraces_tags\n"
    f'{BARCODE}\tfr\tOther\t"""Big""\n\tpâté"\tAlder\tOther\t"""Pork, milk"\ten:milk'
    "\ten:eggs, en:nuts\n"
)
PRODUCT = {
    "code": int(BARCODE),
    "product_name": "&quot;Big&quot; pâté",
    "brands": "Alder",
    "ingredients_text": None,
    "ingredients_text_debug": "Other",
    "ingredients_text_de": '"Pork, milk',
    "allergens_tags": ["en:milk"],
    "traces_tags": "en:eggs",
    "traces": "en:nuts",
}
ROW = Row(
    BARCODE, '"Pork, milk', "en:milk", "en:eggs,en:nuts", '"Big" pâté', "Alder", "big pate alder"
)


def rows(content):
    return list(read_export(opened(content)))


@pytest.mark.parametrize("export", [HEADER + LINE, WEBSITE, json_lines(PRODUCT)], ids=range(3))
def test_each_format_gives_the_same_row_however_it_was_saved(export):
    assert rows(export) == [ROW]
    assert rows(gzip.compress(export.encode())) == [ROW]
    assert rows("\ufeff" + export.replace("\n", "\r\n")) == [ROW]
    assert rows(f"My products\n\n{export}\n\n") == [ROW]
    assert rows(export.rstrip()) == [ROW]


@pytest.mark.parametrize("separator", ",;|")
def test_a_spreadsheet_s_separator_and_capitals_are_understood(separator):
    export = f'Ingredients Text{separator} Code\n"rice, salt; oil"{separator}36000291452.0\n'
    [row] = rows(export + separator + "\n")
    assert (row.barcode, row.text, row.name) == ("0036000291452", "rice, salt; oil", "")


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (LINE.replace("Big", "B\tig").encode(), "wrong_column_count"),
        (LINE.replace("\t1\n", "\t1\t2\n").encode(), "wrong_column_count"),
        (LINE[:40].encode() + b"\n", "wrong_column_count"),
        (LINE.encode("cp1252"), "not_utf8"),
        (LINE.replace('"Pork, milk', " ").encode(), "no_ingredients"),
        (LINE.replace("Pork", "rice, " * 2000).encode(), "too_long"),
        (LINE.replace(BARCODE, "9.52E+12").encode(), "barcode_rounded"),
    ],
    ids=range(7),
)
def test_a_bad_row_is_skipped_with_its_reason_and_the_next_is_read(line, reason):
    assert rows(HEADER.encode() + line + LINE.encode()) == [reason, ROW]


@pytest.mark.parametrize("row", ["{code}\t{text}\n", "{text}\t{code}\n"], ids=["last", "first"])
@pytest.mark.parametrize("line_break", ["\n", "\n\n"], ids=["line", "paragraph"])
def test_one_line_of_a_list_of_several_is_never_stored_as_the_whole(row, line_break):
    texts = f'"Rice, salt{line_break}wheat, sugar"', '"Pork, milk'
    export = row.format(code="code", text="ingredients_text")
    export += "".join(row.format(code=BARCODE, text=text) for text in texts)
    assert [each.text for each in rows(export) if isinstance(each, Row)] == ['"Pork, milk']


def test_a_list_cut_off_inside_its_quotes_is_never_stored():
    assert rows(f'code,ingredients_text\n{BARCODE},"Rice, salt, whe') == ["bad_quoting"]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ('{"code": "95', "bad_json"),
        ("[1]", "bad_json"),
        ("[" * 100_000, "bad_json"),
        (json.dumps({**PRODUCT, "allergens_tags": {"en": "milk"}}), "bad_json"),
        (json.dumps({**PRODUCT, "brands": "\ud800"}), "not_utf8"),
        (json.dumps({**PRODUCT, "code": None}), "barcode_missing"),
    ],
    ids=range(6),
)
def test_so_is_a_bad_line_of_json(line, reason):
    assert rows(f"{json_lines(PRODUCT)}{line}\n{json_lines(PRODUCT)}") == [ROW, reason, ROW]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not an Open Food Facts export"),
        (b"name,price\ntea,2\n", "code and ingredients_text"),
        ((HEADER + LINE).encode("utf-16"), "UTF-8"),
        ((HEADER + LINE).replace("\n", "\r").encode(), "CR alone"),
        (b'[\n{"code": "1"},\n', "JSON array"),
        (b"code,ingredients_text,code\n", "two columns called code"),
        (gzip.compress((HEADER + LINE).encode())[:-20], "cut short"),
        (gzip.compress(b"x" * (export_formats.MAX_LINE_BYTES + 1)), "over 8 MB"),
    ],
    ids=range(8),
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(content, cause):
    with pytest.raises(Refusal, match=cause):
        rows(content)


@given(st.sampled_from([HEADER + LINE, WEBSITE, json_lines(PRODUCT)]), st.binary())
def test_no_bytes_after_a_good_row_cost_that_row_or_raise(export, noise):
    assert rows(export.encode() + noise)[0] == ROW


def test_the_real_exports_agree_on_the_products_that_they_share():
    table, lines = (
        {row.barcode: row for row in rows(real_data(name).read_bytes()) if isinstance(row, Row)}
        for name in ("food/off-export-sample.tsv", "food/off-export-sample.jsonl")
    )
    assert len(table) > 150
    assert table.keys() & lines.keys()
    for barcode in table.keys() & lines.keys():
        assert table[barcode].text.split() == lines[barcode].text.split()
