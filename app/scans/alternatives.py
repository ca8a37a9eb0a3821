"""Products like this one that are clear for everyone who is checked."""

from itertools import islice

from app.accounts.caller import Caller
from app.catalog.listing import listings
from app.catalog.search import similar
from app.core.settings import settings
from app.diet.verdicts import Verdict
from app.scans.lookup import Answer, decide
from app.scans.premium import require_premium


def alternatives(answer: Answer, caller: Caller) -> list[Answer]:
    """The closest first. Each gets the check that its own page would give it."""
    require_premium(answer.household)
    barcodes = [hit.barcode for hit in similar(answer.barcode, settings().alternatives_checked)]
    products = listings(barcodes, caller)
    checked = (decide(barcode, products.get(barcode), answer.household) for barcode in barcodes)
    clear = (other for other in checked if other.verdict is Verdict.CLEAR)
    return list(islice(clear, settings().alternatives_shown))
