import json
from io import BufferedReader, BytesIO

from app.accounts import tokens
from app.accounts.caller import Caller
from app.catalog import revisions
from app.catalog.export_formats import read_export
from app.catalog.importer import Tally, import_rows
from app.catalog.listing import listing
from app.core.database import db, lock

VISITOR = Caller()
BARCODE = "9520000000011"
RICE = "Wholegrain rice, sunflower oil, sea salt, rosemary extract, black pepper."
# The same list, with a letter misread.
RICE_MISREAD = (
    "INGREDIENTS: Wholegrain rice, sunfIower oil, sea salt, rosemary extract, black pepper"
)
WHEAT = "Wheat flour, water, yeast, salt."
MAIZE = "Maize, rapeseed oil, salt."


def with_check_digit(body):
    total = sum(int(digit) * (1 if place % 2 else 3) for place, digit in enumerate(body[::-1]))
    return f"{body}{-total % 10}"


def barcode(number):
    return with_check_digit(f"952{number:09}")


def device():
    return Caller(device_id=tokens.register_device()[0])


def read(caller, text=RICE, *, code=BARCODE, confidence=0.9, **names):
    lock("barcode", code)
    saved = revisions.add_read(
        code, text, confidence=confidence, confident=confidence >= 0.8, caller=caller, **names
    )
    db.session.commit()
    return saved


def seen_by(caller=VISITOR):
    return listing(BARCODE, caller)


def opened(content):
    return BufferedReader(BytesIO(content.encode() if isinstance(content, str) else content))


def load(content):
    tally = Tally()
    for _ in import_rows(read_export(opened(content)), tally):
        pass
    return tally


def json_lines(*products):
    return "".join(json.dumps(product) + "\n" for product in products)


def imported(text=RICE, *, code=BARCODE, **fields):
    return load(json_lines({"code": code, "ingredients_text": text, **fields}))
