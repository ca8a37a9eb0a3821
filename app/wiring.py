"""Who hears of what. A feature never imports one above it, so it sends a signal instead.

A receiver runs inside the sender's transaction, so the news and its effect are committed together.
"""

import flask_security

from app.accounts.signals import device_claimed, signed_up
from app.billing import currency, customers
from app.billing.signals import payments_stored
from app.catalog import personal_data as authorship
from app.catalog.signals import back_in_service
from app.contributions import top_ups
from app.referrals import first_payment, sponsors
from app.scans import profiles


def connect_features() -> None:
    signed_up.connect(currency.keep_visitors_currency)
    signed_up.connect(sponsors.attach_from_form)
    device_claimed.connect(profiles.carry_over)
    device_claimed.connect(authorship.claim_from_device)
    flask_security.user_confirmed.connect(authorship.count_as_an_account)
    flask_security.change_email_confirmed.connect(customers.pass_on_new_address)
    payments_stored.connect(first_payment.notice)
    back_in_service.connect(top_ups.top_up_revision)
