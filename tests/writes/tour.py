"""Every route that writes, each on its way to success, on a site made by `populate`.

A round leaves the `MEMBER` with all their history, so it can be made again under a new number.
"""

import json
import re
from datetime import timedelta
from io import BytesIO

import stripe
from flask import current_app
from flask_security import hash_password
from sqlalchemy import update

from app.accounts import users
from app.accounts.models import ApiToken, User
from app.admin.models import SecondFactor
from app.billing import claims, mirror
from app.billing.client import client as stripe_client
from app.billing.models import Customer
from app.catalog.models import Report, Revision
from app.contributions.models import Earning
from app.core import clock
from app.core.database import db
from app.core.models import JobRecord, Mail
from app.labels.render import render_label
from app.referrals import codes, sponsors, vouchers
from app.referrals.models import Voucher
from app.rewards import apply, ledger
from app.rewards.checkout import checkout_url
from app.rewards.models import LedgerEntry, Redemption
from app.scans.models import Profile, SavedProduct, Scan
from tests.admin.support import code_for
from tests.contributions.support import (
    barcode_number,
    barcode_photo,
    caller_of,
    contribute,
    label,
    receipt_for,
    take_out_of_service,
)
from tests.population import MEMBER
from tests.production.routes import Visitor
from tests.referrals.support import new_card
from tests.writes.write import Write, browser, put_back, rows

PASSWORD = "only for measuring"
CONDITIONS = ["ibs", "coeliac", "milk"]
WHY = {"reason": "To measure it."}

PROFILES = rows(Profile, user_id=MEMBER)
HISTORY, SAVED = rows(Scan, profile_id=MEMBER), rows(SavedProduct, profile_id=MEMBER)


class Tour:
    def __init__(self, client, world):
        """The client is the member's, with the console open."""
        self.member, self.world = Visitor(client), world
        users.get_user(MEMBER).password = hash_password(PASSWORD)
        db.session.get(Customer, MEMBER).stripe_id = stripe_client().v1.customers.create().id
        db.session.commit()

    def round(self, number):
        """Send each write before asking for the next, which may build on it."""
        self.number = number
        # The member may have earned all that one day allows.
        self.world.move_clock((clock.now() + timedelta(days=1)).timestamp())
        for part in (
            self.signing_in,
            self.account,
            self.household,
            self.products,
            self.photos,
            self.billing,
            self.moderating,
            self.operating,
            self.erasing,
        ):
            yield from part()

    def by_member(self, line, changes, **data):
        return Write(self.member, line, changes, button=data.get("decision", ""), data=data)

    def new_account(self, name):
        return users.create_account(f"{name}{self.number}@example.com")

    def signing_in(self):
        email, new = f"joins{self.number}@example.com", f"moves{self.number}@example.com"
        them, mail = rows(User, email=email), rows(Mail, recipient=email)
        form = {"email": email, "password": PASSWORD}
        referred = {**form, "referral_code": codes.code_of(MEMBER)}
        yield Write(browser(), "POST /register", them, data=referred)
        yield Write(browser(), "POST /confirm", mail, data=form)
        yield Write(browser(), f"POST {last_link(email)}", them)
        yield Write(browser(), "POST /login", goes_to="/scan", data=form)
        signed_in = browser(users.find_user(email))
        yield Write(signed_in, "POST /verify", goes_to="/", data=form)
        yield Write(signed_in, "POST /logout", goes_to="/")
        changed = {**form, **twice("new_password", "another for measuring")}
        yield Write(signed_in, "POST /change", them, data=changed)
        yield Write(browser(), "POST /reset", mail, data=form)
        yield Write(browser(), f"POST {last_link(email)}", them, data=twice("password", PASSWORD))
        signed_in, moving = browser(users.find_user(email)), {"email": new}
        yield Write(signed_in, "POST /change-email", rows(Mail, recipient=new), data=moving)
        yield Write(signed_in, f"GET {last_link(new)}", them)

    def account(self):
        yield Write(browser(), "POST /api/devices", says="token")
        start = {"conditions": CONDITIONS, "step": "save", "consent": "on"}
        yield Write(browser(), "POST /get-started", goes_to="/get-started/verdict", data=start)
        yield self.by_member("POST /account/conditions", PROFILES, conditions=["reflux"])
        profile = {"conditions": CONDITIONS, "consent": True}
        yield Write(self.member, "PUT /api/profile", PROFILES, json=profile)
        user = self.new_account("consents")
        theirs = rows(Profile, user_id=user.id)
        yield Write(browser(user), "POST /me/consent", theirs, data={"consent": "on"})
        held = rows(ApiToken, user_id=MEMBER)
        yield self.by_member("POST /account/tokens", held, name="Tablet")
        yield self.by_member(f"POST /account/tokens/{last(held).id}/revoke", held)

    def household(self):
        person = {"name": "Guest", "conditions": ["nuts"], "consent": "on"}
        yield self.by_member("POST /me/household", PROFILES, **person)
        guest = last(PROFILES).id
        yield self.by_member(f"POST /me/household/{guest}", PROFILES, name="Al", conditions=["ibs"])
        yield self.by_member(f"POST /me/avoid/{guest}", PROFILES, foods="coconut, E621")
        yield self.by_member(f"POST /me/avoid/{guest}/remove", PROFILES, food="coconut")
        yield self.by_member(f"POST /me/fodmap/{guest}", PROFILES, groups=["lactose"])
        yield self.by_member(f"POST /me/household/{guest}/remove", PROFILES)
        with put_back(PROFILES):
            yield self.by_member("POST /me/history/keep", PROFILES)

    def products(self):
        barcode, read = self.new_read(1)
        earned, reports = rows(Earning, barcode=barcode), rows(Report, user_id=MEMBER)
        yield self.by_member(f"POST /capture/{barcode}/save", earned, **read)
        yield self.by_member("POST /me/saved", SAVED, barcode=barcode)
        contribute(self.new_account("corrects"), barcode, "Wheat flour, milk, salt.")
        revision = last(rows(Revision, barcode=barcode)).id
        yield self.by_member("POST /me/saved/seen", SAVED, barcode=barcode, revision=revision)
        yield self.by_member("POST /me/saved/remove", SAVED, barcode=barcode)
        yield self.by_member(f"POST /products/{barcode}/report", reports, **WHY)
        barcode, read = self.new_read(2)
        earned = rows(Earning, barcode=barcode)
        yield Write(self.member, "POST /api/contributions", earned, json=read)
        yield Write(self.member, "POST /api/reports", reports, json={"barcode": barcode, **WHY})

    def new_read(self, kind):
        barcode = barcode_number(kind * 10**8 + self.number)
        text = label(barcode)
        receipt = receipt_for(caller_of(users.get_user(MEMBER)), barcode, text)
        return barcode, {"barcode": barcode, "text": text, "receipt": receipt}

    def photos(self):
        barcode = barcode_number(10**8)
        bars, panel = barcode_photo(barcode), render_label("Rice, paprika, salt.")
        for path, photo, says in (
            ("/scan", bars, barcode),
            ("/api/barcode", bars, barcode),
            (f"/capture/{barcode}", panel, "paprika"),
            ("/api/ocr", panel, "paprika"),
            ("/label", panel, "paprika"),
        ):
            form = {"barcode": barcode, "photo": (BytesIO(photo), "photo.jpg")}
            yield Write(self.member, f"POST {path}", says=says, data=form)

    def billing(self):
        for path in ("/checkout", "/api/checkout"):
            buyer = self.new_account(path.replace("/", ""))
            ledger.grant(buyer.id, f"measuring:{buyer.id}", 10)
            yield Write(browser(buyer), f"POST {path}", rows(Redemption, user_id=buyer.id))
        yield Write(self.member, "POST /billing/portal", says=self.world.stripe.base_url)
        about = {"object": {"customer": db.session.get(Customer, MEMBER).stripe_id}}
        body = json.dumps({"id": f"evt_{self.number}", "type": "invoice.paid", "data": about})
        secret = current_app.config["STRIPE_WEBHOOK_SECRET"]
        signed = {
            "Stripe-Signature": stripe.WebhookSignature.generate_signature_header(body, secret)
        }
        due = rows(Customer, user_id=MEMBER)
        yield Write(browser(), "POST /webhooks/stripe", due, data=body, headers=signed)

    def moderating(self):
        for decision in ("dismiss", "vouch", "replace", "retire"):
            barcode = contribute(self.new_account(decision)).barcode
            contribute(self.new_account(f"{decision}-again"), barcode, "Wheat flour, milk, salt.")
            line = f"POST /admin/revisions/{take_out_of_service(barcode)}"
            yield self.by_member(line, rows(Revision, barcode=barcode), decision=decision, **WHY)
        sponsor, referee = self.new_account("sponsors").id, self.new_account("referred").id
        referral = sponsors.attach(referee, sponsor).id
        self.world.stripe.act.pay_checkout(checkout_url(referee, "GBP", managed=False), new_card())
        with claims.holding(referee) as claim:
            mirror.refresh(claim)
        for decision in ("approve", "refuse"):
            line, rewards = f"POST /admin/referrals/{referral}", rows(LedgerEntry, user_id=sponsor)
            yield self.by_member(line, rewards, decision=decision, **WHY)

    def operating(self):
        factor = rows(SecondFactor, user_id=MEMBER)
        db.session.execute(update(SecondFactor).values(last_step=0))
        yield self.by_member("POST /admin/code", factor, code=code_for(last(factor).key))
        for action in ("pause", "resume"):
            yield self.by_member(f"POST /admin/jobs/{apply.JOB}/{action}", rows(JobRecord), **WHY)
        for action in ("suspend", "reinstate"):
            yield self.by_member(f"POST /admin/users/2/{action}", rows(User, id=2), **WHY)
        due = rows(Customer, user_id=MEMBER)
        yield self.by_member(f"POST /admin/users/{MEMBER}/reread", due, **WHY)
        rewards, held = rows(LedgerEntry, user_id=MEMBER), rows(Voucher, user_id=MEMBER)
        voucher = vouchers.owned_by(MEMBER)[0].id
        with put_back(rewards, held):
            yield self.by_member(f"POST /admin/vouchers/{voucher}/withdraw", held, **WHY)
        with put_back(rewards):
            yield self.by_member(f"POST /admin/rewards/{last(rewards).id}/withdraw", rewards, **WHY)

    def erasing(self):
        with put_back(HISTORY):
            yield self.by_member("POST /me/history/clear", HISTORY)
        with put_back(PROFILES, HISTORY, SAVED):
            yield self.by_member("POST /account/forget", PROFILES)
        theirs = [rows(t, user_id=MEMBER) for t in db.metadata.sorted_tables if "user_id" in t.c]
        with put_back(user := rows(User, id=MEMBER), *theirs, HISTORY, SAVED):
            yield self.by_member("POST /account/delete", user, understood="on", password=PASSWORD)


def last(query):
    return db.session.execute(query).all()[-1]


def last_link(email):
    return re.search(r"https?://[^/]+(/\S+)", last(rows(Mail, recipient=email)).body)[1]


def twice(field, password):
    return {field: password, f"{field}_confirm": password}
