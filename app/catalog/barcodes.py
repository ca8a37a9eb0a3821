"""One spelling for each barcode, so that one pack is one product."""

import re

from app.core.errors import Refusal

MAX_LENGTH = 2000
IN_STORE_PREFIXES = ("02", "04", "2")

SEPARATORS = re.compile(r"[\s\-\u2010-\u2015\u200b-\u200f\ufeff]+")
SCIENTIFIC = re.compile(r"[0-9][.,]?[0-9]*e\+?[0-9]+", re.IGNORECASE)
WEB_ADDRESS = re.compile(r"[a-z]+://|www\.", re.IGNORECASE)
DIGITAL_LINK = re.compile(
    r"https?://[^?#]+?/01/([0-9]{8}|[0-9]{12,14})(?:[/?#]|\Z)", flags=re.IGNORECASE
)

REFUSALS = {
    "barcode_missing": "Scan a barcode, or type the digits printed under the bars.",
    "barcode_not_digits": "A barcode is digits only. Type the ones printed under the bars.",
    "barcode_rounded": "A spreadsheet rounded that barcode, and its last digits are lost.",
    "barcode_web_address": "That is a web address, not a product's barcode. Scan the bars.",
    "barcode_length": "A barcode has 8 to 14 digits. Include the small ones at each end.",
    "barcode_check_digit": "Those digits fail the barcode's own check. One may be mistyped.",
    "barcode_placeholder": "A barcode of zeros is a placeholder and names no product.",
    "barcode_outer_case": "That barcode is for an outer case. Scan the one on the pack inside.",
    "barcode_in_store": (
        "That is a shop's own label, which means different foods in different shops. "
        "Photograph the ingredients instead."
    ),
}


def canonical(typed: str, symbology: str | None = None) -> str:
    """13 digits, or 8 for an EAN-8. `symbology` is a scanner's, such as `upc_e` or `EAN-8`."""
    digits = typed if typed.isascii() and typed.isdigit() else _digits_in(typed)
    if not 8 <= len(digits) <= 14:
        raise _refusal("barcode_length")
    if not digits.strip("0"):
        raise _refusal("barcode_placeholder")
    if len(digits) == 8 and _is_upc_e(digits, symbology):
        digits = _expand_upc_e(digits)
    gtin = digits.zfill(14)
    if not _checks_out(gtin):
        raise _refusal("barcode_check_digit")
    if gtin.startswith("000000"):
        return gtin[6:]
    if gtin[0] != "0":
        raise _refusal("barcode_outer_case")
    if gtin.startswith(IN_STORE_PREFIXES, 1):
        raise _refusal("barcode_in_store")
    return gtin[1:]


def _digits_in(typed: str) -> str:
    if len(typed) > MAX_LENGTH:
        raise _refusal("barcode_length")
    if link := DIGITAL_LINK.match(typed.strip()):
        return link[1]
    bare = SEPARATORS.sub("", typed).removesuffix(".0")
    # Other scripts' digits would give one barcode a second spelling.
    if bare.isascii() and bare.isdigit():
        return bare
    if not bare:
        raise _refusal("barcode_missing")
    if WEB_ADDRESS.match(bare):
        raise _refusal("barcode_web_address")
    raise _refusal("barcode_rounded" if SCIENTIFIC.fullmatch(bare) else "barcode_not_digits")


def _checks_out(gtin: str) -> bool:
    """GS1's check on 14 digits. Summing bytes is quick, and their offset comes to 4 modulo 10."""
    codes = gtin.encode()
    return (3 * sum(codes[::2]) + sum(codes[1::2])) % 10 == 4


def _is_upc_e(digits: str, symbology: str | None) -> bool:
    """Some eight-digit codes are valid both ways. Then they are EAN-8, unless a scanner says."""
    named = "".join(filter(str.isalnum, symbology or "")).lower()
    if named == "ean8" or digits[0] not in "01":
        return False
    return named == "upce" or not _checks_out(digits.zfill(14))


def _expand_upc_e(digits: str) -> str:
    """The UPC-A that this stands for. Its sixth data digit says where zeros were left out."""
    system, data, mode, check = digits[0], digits[1:6], digits[6], digits[7]
    if mode in "012":
        return f"{system}{data[:2]}{mode}0000{data[2:]}{check}"
    if mode in "34":
        return f"{system}{data[: int(mode)]}00000{data[int(mode) :]}{check}"
    return f"{system}{data}0000{mode}{check}"


def _refusal(error: str) -> Refusal:
    return Refusal(error, REFUSALS[error])
