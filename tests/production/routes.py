"""Every route in the route table, with an account that owns something for each to act on."""

from flask import current_app

from app.accounts import tokens
from app.catalog import revisions
from app.core.database import db
from app.referrals import codes
from app.referrals.models import Voucher
from app.rewards import ledger
from app.scans import household, profiles
from app.scans.people import household_of
from tests.contributions.support import caller_of, contribute
from tests.referrals.support import Friend

# Only the owner may ever be shown these.
PERSON, TOKEN_NAME = "Wilhelmina", "Kitchen tablet"


def furnish(owner, friend):
    """Gives a value for each part of an address. A route with a new part fails until it is here."""
    barcode = contribute(owner.user).barcode
    owner.subscribe()
    owner.grant(10)
    profiles.save_profile(caller_of(owner.user), ["ibs"], consent=True)
    household.add_person(owner.id, PERSON, ["ibs", "milk"], True)
    tokens.issue_api_token(owner.id, TOKEN_NAME)
    db.session.add(voucher := Voucher(user_id=owner.id, tier=3))
    parts = {
        "barcode": barcode,
        "before": 5,
        "code": codes.code_of(owner.id),
        "entry_id": ledger.standings(owner.id)[0].id,
        "filename": "site.css",
        "name": "audit",
        "page": 1,
        "period": "2027-03",
        "person_id": household_of(caller_of(owner.user)).people[-1].id,
        "referral_id": Friend(owner.world, friend, owner).referral_id,
        "revision_id": revisions.history(barcode)[0].id,
        "token": "not-a-token",
        "token_id": tokens.api_tokens(owner.id)[0].id,
        "user_id": owner.id,
        "voucher_id": voucher.id,
    }
    db.session.commit()
    return parts


def every_route():
    rules = current_app.url_map.iter_rules()
    return [(m, rule) for rule in rules for m in sorted(rule.methods - {"HEAD", "OPTIONS"})]


def path_of(rule, parts):
    return rule.build({name: parts[name] for name in rule.arguments})[1]


def page_requests(parts, metrics_token):
    """A name, address and headers for each GET route: as a page, and as htmx asks for it."""
    queries = {
        "/api/lookup": f"?barcode={parts['barcode']}",
        "/api/search": "?q=sug",
        "/search": "?q=sug",
        "/admin/users": "?q=user1@example.com",
    }
    for method, rule in every_route():
        if method == "GET":
            path = path_of(rule, parts) + queries.get(rule.rule, "")
            scraper = {"Authorization": f"Bearer {metrics_token}"} if path == "/metrics" else {}
            yield rule.rule, path, scraper
            yield f"{rule} (htmx)", path, {**scraper, "HX-Request": "true"}


class Visitor:
    """A browser that is just as it was after each request, even one that signs it out."""

    def __init__(self, client):
        page = client.get("/privacy").text
        self.csrf = page.split('name="csrf-token" content="')[1].split('"')[0]
        self.client, self.cookie = client, client.get_cookie("munchable").value

    def send(self, method, path, headers=None, **options):
        self.client.set_cookie("munchable", self.cookie)
        headers = {"X-CSRFToken": self.csrf, **(headers or {})}
        return self.client.open(path, method=method, headers=headers, **options)
