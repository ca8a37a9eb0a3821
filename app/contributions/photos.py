"""Reading the photo that came with this request. It stays in memory, and goes with the request."""

from dataclasses import dataclass

from flask import request

from app.accounts.caller import Caller, current_caller
from app.catalog.barcodes import canonical
from app.contributions import reader, receipts
from app.core.database import db
from app.core.errors import Refusal
from app.core.throttle import throttle
from app.labels.read import Read

# Far more than anyone can photograph. Many people can share one address.
PHOTOS_PER_CALLER = "120/minute"
PHOTOS_PER_ADDRESS = "600/minute"

WILL_NOT_EARN = (
    "You can save this and get a verdict, but without an account it will not earn money off. "
    "To earn, sign up and then take the photo again."
)


@dataclass(frozen=True, slots=True)
class Draft:
    """A read that its caller may save or retake. We keep no copy of it."""

    barcode: str
    read: Read
    receipt: str
    notice: str | None


def read_draft(caller: Caller, barcode: str) -> Draft:
    read = read_uploaded_label()
    notice = None if caller.user_id else WILL_NOT_EARN
    return Draft(barcode, read, receipts.issue(caller, barcode, read), notice)


def read_uploaded_label() -> Read:
    return reader.read_photo(_uploaded_photo())


def read_barcode() -> str:
    return canonical(*reader.read_barcode(_uploaded_photo()))


def _uploaded_photo() -> bytes:
    if (caller := current_caller()).known:
        throttle("photo", caller.key, PHOTOS_PER_CALLER)
    throttle("photo", request.remote_addr, PHOTOS_PER_ADDRESS)
    upload = request.files.get("photo")
    photo = b"" if upload is None else upload.read()
    if not photo:
        raise Refusal("photo_missing", "No photo arrived. Send one, as a file named photo.")
    # Reading is slow, and must not keep a database connection from other requests.
    db.session.rollback()
    return photo
