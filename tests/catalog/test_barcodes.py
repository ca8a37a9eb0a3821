import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.catalog.barcodes import canonical
from app.core.errors import Refusal
from tests.catalog.support import with_check_digit
from tests.support import real_data


def refusal_of(typed, symbology=None):
    with pytest.raises(Refusal) as refused:
        canonical(typed, symbology)
    assert refused.value.status == 422
    return refused.value.error


@pytest.mark.parametrize(
    ("typed", "barcode"),
    [
        ("9520000000011", "9520000000011"),
        ("036000291452", "0036000291452"),
        ("36000291452", "0036000291452"),
        ("00036000291452", "0036000291452"),
        ("96385074", "96385074"),
        ("0000096385074", "96385074"),
        ("00000096385074", "96385074"),
        (" 9 520000\u00a0000011\n", "9520000000011"),
        ("952-0000\u2013000011", "9520000000011"),
        ("9520000000011.0", "9520000000011"),
        ("https://id.gs1.org/01/09520000000011", "9520000000011"),
        ("HTTPS://EXAMPLE.COM/FOOD/01/09520000000011/10/LOT7?17=270101", "9520000000011"),
        ("20000004", "20000004"),
    ],
)
def test_every_spelling_gives_the_one_barcode(typed, barcode):
    assert canonical(typed) == barcode


@pytest.mark.parametrize(
    ("short", "long"),
    [
        ("04252614", "0042100005264"),
        ("01234531", "0012300000451"),
        ("01234543", "0012340000053"),
        ("01234565", "0012345000065"),
    ],
)
def test_a_upc_e_is_the_upc_a_that_it_stands_for(short, long):
    assert canonical(short, "upc_e") == canonical(long, "UPCE") == long


def test_eight_digits_are_ean_8_first_unless_the_scanner_says():
    assert canonical("01234565") == canonical("01234565", "EAN-8") == "01234565"
    assert canonical("04252614") == "0042100005264"
    assert refusal_of("04252614", "ean_8") == "barcode_check_digit"


@pytest.mark.parametrize(
    ("typed", "error"),
    [
        (" ", "barcode_missing"),
        ("9520000000012", "barcode_check_digit"),
        ("95200000000I1", "barcode_not_digits"),
        ("٩٥٢٠٠٠٠٠٠٠٠١١", "barcode_not_digits"),
        ("9.52E+12", "barcode_rounded"),
        ("9,52E+12", "barcode_rounded"),
        ("00000000", "barcode_placeholder"),
        ("1234565", "barcode_length"),
        ("009520000000011", "barcode_length"),
        pytest.param("1 " * 100_000, "barcode_length", id="huge"),
        ("https://example.com/?next=/01/09520000000011", "barcode_web_address"),
        ("https://example.com/01/095200000000119", "barcode_web_address"),
        (with_check_digit("1952000000001"), "barcode_outer_case"),
        (with_check_digit("250000000001"), "barcode_in_store"),
        (with_check_digit("20000000001"), "barcode_in_store"),
        (with_check_digit("40000000001"), "barcode_in_store"),
    ],
)
def test_a_refusal_names_its_cause(typed, error):
    assert refusal_of(typed) == error


@given(st.integers(10**11 * 3, 10**12 - 1), st.integers(0, 12), st.integers(1, 9))
def test_one_mistyped_digit_is_always_refused(body, place, slip):
    barcode = with_check_digit(str(body))
    assert canonical(barcode) == barcode
    mistyped = f"{barcode[:place]}{(int(barcode[place]) + slip) % 10}{barcode[place + 1 :]}"
    assert refusal_of(mistyped) == "barcode_check_digit"


@given(st.text() | st.integers(10**6, 10**13).map(lambda body: with_check_digit(str(body))))
def test_any_text_is_refused_or_gives_a_barcode_that_stays_the_same(typed):
    try:
        barcode = canonical(typed)
    except Refusal:
        return
    assert len(barcode) in (8, 13)
    assert canonical(barcode) == canonical(barcode.zfill(14)) == barcode


def test_spellings_from_the_field():
    for line in real_data("food/barcode-cases.jsonl").read_text().splitlines():
        case = json.loads(line)
        if case["gtin"]:
            assert canonical(case["input"]) == case["gtin"]
        else:
            assert refusal_of(case["input"]).startswith("barcode_")
