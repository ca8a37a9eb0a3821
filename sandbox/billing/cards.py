"""What a buyer can pay with, named by what they would type, and how each one behaves."""

import hashlib
from typing import NamedTuple

from sandbox.errors import Declined
from sandbox.kinds import Json

VISA = "4242424242424242"
MASTERCARD = "5555555555554444"
DECLINED = "4000000000000002"
# It can be saved, but every charge to it fails.
FAILS_LATER = "4000000000000341"
DISPUTED = "4000000000000259"
# After any of these four, a colon and a name or card number makes it another person's.
BANK_DEBIT = "bank"
FAILING_BANK_DEBIT = "bank_fails"
WALLET = "link"
APPLE_PAY = "apple_pay"


class Failure(NamedTuple):
    message: str
    code: str = "card_declined"
    decline_code: str | None = "generic_decline"


PLAIN_DECLINE = Failure("Your card was declined.")
EMPTY_ACCOUNT = Failure("The bank account has insufficient funds.", "insufficient_funds", None)
DECLINES = {
    DECLINED: PLAIN_DECLINE,
    FAILS_LATER: PLAIN_DECLINE,
    "4000000000009995": Failure(
        "Your card has insufficient funds.", decline_code="insufficient_funds"
    ),
    "4000000000009987": PLAIN_DECLINE._replace(decline_code="lost_card"),
    "4000000000009979": PLAIN_DECLINE._replace(decline_code="stolen_card"),
    "4000000000006975": PLAIN_DECLINE._replace(decline_code="card_velocity_exceeded"),
    "4100000000000019": PLAIN_DECLINE._replace(decline_code="fraudulent"),
    "4000000000000069": Failure("Your card has expired.", "expired_card", "expired_card"),
    "4000000000000127": Failure(
        "Your card's security code is incorrect.", "incorrect_cvc", "incorrect_cvc"
    ),
    "4000000000000119": Failure(
        "An error occurred while processing your card.", "processing_error", "processing_error"
    ),
}

# Stripe's names for its test cards, after `pm_card_` or `tok_`.
TEST_NAMES = {
    "visa": VISA,
    "mastercard": MASTERCARD,
    "amex": "378282246310005",
    "chargeDeclined": DECLINED,
    "visa_chargeDeclined": DECLINED,
    "chargeCustomerFail": FAILS_LATER,
    "createDispute": DISPUTED,
}
BRANDS = {"2": "mastercard", "3": "amex", "4": "visa", "5": "mastercard", "6": "discover"}


class Instrument(NamedTuple):
    type: str
    details: Json
    failure: Failure | None = None
    can_be_saved: bool = True
    gets_disputed: bool = False


def read(typed: str, currency: str | None, wallets_show_card: bool) -> Instrument:
    way, _, whose = typed.strip().partition(":")
    if way in (BANK_DEBIT, FAILING_BANK_DEBIT):
        type = "sepa_debit" if currency == "eur" else "bacs_debit"
        details = {"fingerprint": _fingerprint(f"{way}:{whose}"), "last4": "2345"}
        return Instrument(type, details, EMPTY_ACCOUNT if way == FAILING_BANK_DEBIT else None)
    if way == WALLET:
        sources = [{"type": "card", "card": {"fingerprint": _fingerprint(whose or VISA)}}]
        return Instrument("link", {"funding_sources": sources if wallets_show_card else None})
    if way == APPLE_PAY:
        card = _card(whose or VISA)
        card.details["wallet"] = {"type": "apple_pay", "apple_pay": {}}
        if not wallets_show_card:
            card.details["fingerprint"] = _fingerprint(f"token:{card.details['fingerprint']}")
        return card
    return _card(typed)


def _card(typed: str) -> Instrument:
    number = "".join(typed.replace("-", " ").split())
    if not (number.isascii() and number.isdigit() and 12 <= len(number) <= 19):
        raise Declined("Your card number should be 12 to 19 digits.", "invalid_number")
    if not _passes_luhn(number):
        raise Declined("Your card number is incorrect.", "incorrect_number")
    details = {
        "brand": BRANDS.get(number[0], "unknown"),
        "country": "US",
        "exp_month": 12,
        "exp_year": 2044,
        "fingerprint": _fingerprint(number),
        "funding": "credit",
        "last4": number[-4:],
        "wallet": None,
    }
    can_be_saved = number == FAILS_LATER or number not in DECLINES
    return Instrument("card", details, DECLINES.get(number), can_be_saved, number == DISPUTED)


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number)]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def _fingerprint(identity: str) -> str:
    return hashlib.blake2s(identity.encode(), digest_size=8).hexdigest()
