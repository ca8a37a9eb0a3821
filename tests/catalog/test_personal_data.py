import pytest
from flask_security.confirmable import generate_confirmation_token
from sqlalchemy import select

from app.accounts import users
from app.accounts.signals import device_claimed
from app.catalog import personal_data, reports
from app.catalog.models import Report, Revision
from app.catalog.revisions import has_servable
from app.core.database import db
from tests.catalog.support import BARCODE, RICE, RICE_MISREAD, barcode, device, read, seen_by


def erase(*callers):
    for caller in callers:
        users.erase(caller.user_id)
        personal_data.erase(caller.user_id)
        db.session.commit()


@pytest.mark.both_databases
def test_erasing_leaves_no_name_no_reason_and_no_link_between_products(account):
    caller = account()
    read(caller)
    read(caller, code=barcode(2))
    reports.report(BARCODE, caller, "It upset my stomach")
    held = personal_data.export(caller.user_id)
    assert [row["text"] for row in held["revisions"]] == [RICE, RICE]
    assert [row["reason"] for row in held["reports"]] == ["It upset my stomach"]
    erase(caller)
    assert personal_data.export(caller.user_id) == {"revisions": [], "reports": []}
    assert db.session.scalar(select(Report.reason)) == ""
    assert len(set(db.session.scalars(select(Revision.former_account)))) == 2
    assert (seen_by().text, seen_by().reported) == (RICE, True)


def test_erasing_neither_makes_nor_breaks_a_confirmation(account):
    first, second = account(), account()
    read(first)
    read(first, RICE_MISREAD)
    erase(first)
    assert seen_by().unconfirmed
    read(second)
    erase(second)
    assert not seen_by().unconfirmed


def test_an_erased_reporter_still_counts_and_an_erased_author_still_does_not(account):
    author, reporter = account(), account()
    read(author)
    for caller in (author, reporter):
        reports.report(BARCODE, caller, "Wrong")
    erase(author, reporter)
    reports.report(BARCODE, device(), "Wrong")
    assert has_servable(BARCODE)
    reports.report(BARCODE, account(), "Wrong")
    assert not has_servable(BARCODE)


def test_a_claimed_device_and_its_owner_are_one_person(account):
    phone, owner = device(), account()
    read(phone)
    device_claimed.send(owner.user_id, device_id=phone.device_id)
    assert not seen_by(owner).unconfirmed
    assert read(owner).kind == "repeat"
    assert seen_by().unconfirmed
    read(account())
    assert not seen_by().unconfirmed


def test_a_report_counts_once_its_device_is_claimed_and_the_address_confirmed(account, client):
    phone, owner = device(), users.get_user(account().user_id)
    owner.confirmed_at = None
    read(account())
    for caller in (account(), phone):
        reports.report(BARCODE, caller, "Wrong")
    device_claimed.send(owner.id, device_id=phone.device_id)
    assert has_servable(BARCODE)
    client.get(f"/confirm/{generate_confirmation_token(owner)}")
    assert not has_servable(BARCODE)
