"""Contributing without a camera: these issue a real receipt for a read that the test makes up."""

import io
import random
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from threading import Barrier

import numpy as np
import zxingcpp
from flask import current_app
from PIL import Image
from sqlalchemy import select

from app.accounts.caller import Caller
from app.accounts.users import create_account
from app.catalog import reports, revisions
from app.contributions import receipts, saving
from app.contributions.models import ContributionReward
from app.core.database import db
from app.labels.read import Read
from app.rewards.models import LedgerEntry

FOODS = [
    *("rice", "sugar", "salt", "water", "oats", "honey", "cocoa butter", "maize starch"),
    *("sunflower oil", "tomatoes", "carrots", "lentils", "basil", "paprika", "ginger", "lemon"),
    *("vinegar", "spinach", "raisins", "coconut", "vanilla", "potatoes", "cinnamon", "parsley"),
]

_numbers = count(1)


def barcode_number(number):
    digits = f"952{number:09d}"
    total = sum(int(digit) * (3 if place % 2 else 1) for place, digit in enumerate(digits))
    return f"{digits}{-total % 10}"


def new_barcode():
    return barcode_number(next(_numbers))


def label(seed):
    return ", ".join(random.Random(seed).sample(FOODS, 8)).capitalize() + "."


def caller_of(user):
    return Caller(user_id=user.id, confirmed=user.confirmed_at is not None)


def receipt_for(caller, barcode, text, confidence=0.99):
    return receipts.issue(caller, barcode, Read(text, text, "", "", confidence))


def contribute(who, barcode=None, text=None, confidence=0.99):
    """Save a read as a user or a `Caller`: by default, a sharp one of a new product."""
    caller = who if isinstance(who, Caller) else caller_of(who)
    barcode = barcode or new_barcode()
    text = text or label(barcode)
    return saving.save(caller, barcode, text, receipt_for(caller, barcode, text, confidence))


def contribute_many(user, products):
    return [contribute(user).barcode for _ in range(products)]


def take_out_of_service(barcode, revision_id=None):
    """Two accounts report a revision, by default the product's latest. Returns its id."""
    revision_id = revision_id or revisions.history(barcode)[0].id
    for _ in range(2):
        reporter = create_account(f"reporter{next(_numbers)}@example.com")
        reports.report(barcode, caller_of(reporter), "Not this pack.", revision_id)
    db.session.commit()
    return revision_id


def dismiss(revision_id):
    reports.dismiss(revision_id)
    db.session.commit()


def rewards():
    reward = ContributionReward
    query = select(reward.user_id, reward.period, reward.new_products, reward.percent)
    return sorted(map(tuple, db.session.execute(query)))


def ledger_entries():
    return dict(db.session.execute(select(LedgerEntry.origin, LedgerEntry.percent)).all())


def at_once(*actions):
    """Run each on its own thread and connection, released together. Returns their results."""
    app, start = current_app._get_current_object(), Barrier(len(actions))
    db.session.commit()

    def run(action):
        with app.app_context():
            db.session.connection()
            start.wait()
            return action()

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(run, actions))


def barcode_photo(digits, symbology=zxingcpp.BarcodeFormat.EAN13):
    """A JPEG of a barcode on a white card, the size of a camera's frame."""
    bars = zxingcpp.create_barcode(digits, symbology).to_image(scale=4)
    card, file = Image.new("RGB", (640, 480), "white"), io.BytesIO()
    card.paste(Image.fromarray(np.asarray(bars)), (90, 120))
    card.save(file, "JPEG", quality=90)
    return file.getvalue()
