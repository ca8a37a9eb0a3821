"""A receipt is our signed word that we read this text, for this caller, with this confidence.

It is what lets a client send a read back to be saved without being able to edit it, while we keep
nothing between the two requests.
"""

import hashlib
import secrets
from dataclasses import astuple, dataclass

from flask import current_app
from itsdangerous import BadData, URLSafeSerializer

from app.accounts.caller import Caller
from app.core import clock
from app.core.errors import Refusal
from app.core.settings import settings
from app.labels.read import Read


@dataclass(frozen=True, slots=True)
class Receipt:
    id: str
    holder: str
    barcode: str
    text_digest: str
    confidence: float
    confident: bool
    issued_at: float

    @property
    def expired(self) -> bool:
        return clock.now().timestamp() > self.issued_at + 60 * settings().receipt_minutes


def issue(caller: Caller, barcode: str, read: Read) -> str:
    receipt = Receipt(
        id=secrets.token_urlsafe(16),
        holder=caller.key,
        barcode=barcode,
        text_digest=_digest(read.text),
        confidence=read.confidence,
        confident=read.confident,
        issued_at=clock.now().timestamp(),
    )
    return _serializer().dumps(astuple(receipt))


def verify(signed: str, caller: Caller, barcode: str, text: str) -> Receipt:
    """The receipt, if it is ours and covers this request. It may have expired."""
    try:
        receipt = Receipt(*_serializer().loads(signed))
    except BadData:
        raise _invalid("That is not a receipt of ours.") from None
    if receipt.holder != caller.key:
        raise _invalid("That photo was read for someone else, or before you signed in or out.")
    if receipt.barcode != barcode:
        raise _invalid("That photo was read for another barcode.")
    if receipt.text_digest != _digest(text):
        raise _invalid("The text differs from what we read, and a read cannot be edited.")
    return receipt


def as_read(text: str) -> str:
    """Undo what a browser's form does to line endings."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _digest(text: str) -> str:
    return hashlib.sha256(as_read(text).encode()).hexdigest()


def _serializer() -> URLSafeSerializer:
    # The last key signs, and any of them verifies.
    keys = [*current_app.config["SECRET_KEY_FALLBACKS"], current_app.config["SECRET_KEY"]]
    return URLSafeSerializer(keys, "receipt", signer_kwargs={"digest_method": hashlib.sha256})


def _invalid(cause: str) -> Refusal:
    return Refusal("invalid_receipt", f"{cause} Take the photo again.")
