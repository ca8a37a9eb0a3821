import pytest
from sqlalchemy import update

from app.accounts.caller import Caller
from app.billing.models import Subscription
from app.catalog import revisions
from app.catalog.export_rows import row_from
from app.catalog.importer import Tally, import_rows
from app.core.database import db
from app.scans import profiles
from app.scans.people import household_of
from tests.catalog.support import with_check_digit


@pytest.fixture
def stock(app):
    """Imports a product, or a new version of one, and gives its barcode."""
    numbers = iter(range(1000))

    def add(text, name="Biscuits", code=None, **fields):
        code = code or with_check_digit(f"952000000{next(numbers):03}")
        row = row_from({"code": code, "ingredients_text": text, "product_name": name, **fields})
        list(import_rows([row], Tally()))
        return code

    return add


@pytest.fixture
def photograph(app, make_user):
    """Saves a read of a label, by a new account unless told whose, and gives its revision id."""

    def add(barcode, text, by=None, confident=True):
        caller = Caller(user_id=(by or make_user()).id, confirmed=True)
        saved = revisions.add_read(
            barcode, text, confidence=0.99 if confident else 0.3, confident=confident, caller=caller
        )
        db.session.commit()
        return saved.revision.id

    return add


class Shopper:
    """A signed-in user with a browser."""

    def __init__(self, app, clock, user):
        self.user, self.clock = user, clock
        self.caller = Caller(user_id=user.id, confirmed=True)
        self.client = app.test_client().sign_in(user)
        self.post = self.client.submit

    def has(self, *conditions):
        profiles.save_profile(self.caller, conditions, consent=True)
        return self

    def subscribes(self):
        now = self.clock.now
        terms = {"currency": "GBP", "amount": 1000, "monthly": True, "collecting": True}
        subscription = Subscription(id=f"sub_{self.user.id}", user_id=self.user.id, **terms)
        subscription.status, subscription.discounts = "active", []
        subscription.created_at = subscription.period_end = now
        db.session.add(subscription)
        db.session.commit()
        return self

    def lapses(self):
        theirs = Subscription.user_id == self.user.id
        db.session.execute(update(Subscription).where(theirs).values(status="canceled"))
        db.session.commit()

    def adds(self, name, *conditions):
        return self.post(
            "/me/household", {"name": name, "conditions": [*conditions], "consent": "on"}
        )

    def id_of(self, name=""):
        return next(one.id for one in household_of(self.caller).people if one.name == name)

    def avoids(self, foods, name=""):
        return self.post(f"/me/avoid/{self.id_of(name)}", {"foods": foods})

    def tolerates(self, *groups):
        return self.post(f"/me/fodmap/{self.id_of()}", {"groups": [*groups]})

    def saves(self, barcode):
        return self.post("/me/saved", {"barcode": barcode})

    def lookup(self, barcode):
        return self.client.get("/api/lookup", query_string={"barcode": barcode}).json

    def page(self, path):
        response = self.client.get(path)
        assert response.status_code == 200
        return response.text


@pytest.fixture
def new_shopper(app, clock, make_user):
    return lambda: Shopper(app, clock, make_user())


@pytest.fixture
def shopper(new_shopper):
    return new_shopper()


@pytest.fixture
def member(new_shopper):
    """Has Premium, and a milk allergy."""
    return new_shopper().subscribes().has("milk")
