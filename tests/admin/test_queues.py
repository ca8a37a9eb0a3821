"""Deciding a correction when the recipe has changed."""

import pytest

from app.accounts.caller import Caller
from app.catalog import reports
from tests.admin.support import logged_actions, words
from tests.catalog.support import MAIZE, RICE, RICE_MISREAD, WHEAT, imported, read, seen_by

REPLACE = {"reason": "The maker confirms it", "decision": "replace"}


@pytest.fixture
def account(make_user):
    return lambda: Caller(user_id=make_user().id, confirmed=True)


@pytest.mark.both_databases
def test_an_operator_sees_every_old_list_and_tag_before_retiring_them(console, operator, account):
    imported(RICE, traces_tags=["en:sesame-seeds"])
    read(account(), RICE_MISREAD)
    read(account(), WHEAT, confidence=0.4)
    new = read(account(), MAIZE).revision.id

    page = words(console.get("/admin/corrections"))
    assert f"An old list, on show now{RICE} An old list{WHEAT} Adds: maize rapeseed" in page
    assert "Traces declared with the old: sesame seeds" in page

    console.submit(f"/admin/revisions/{new}", REPLACE)
    now = seen_by()
    assert (now.text, now.other_texts, now.trace_tags) == (MAIZE, (), ())
    assert (now.unconfirmed, now.reported, reports.open_reports()) == (False, False, [])
    assert "No corrections" in words(console.get("/admin/corrections"))
    assert logged_actions() == [
        (operator.id, "Retired the lists before", f"revision {new}", REPLACE["reason"])
    ]


def test_a_correction_that_is_already_on_show_still_waits_beside_the_old_list(console, account):
    imported(WHEAT)
    read(account(), MAIZE)
    read(account(), MAIZE)
    page = words(console.get("/admin/corrections"))
    assert f"The new read, on show now{MAIZE} An old list{WHEAT}" in page
    assert "Approve it and retire the old" in page


def test_a_list_that_came_after_the_correction_keeps_its_triggers(console, account):
    imported(WHEAT)
    new = read(account(), MAIZE).revision.id
    read(account(), RICE)
    old_stock = read(account(), WHEAT).revision

    console.submit(f"/admin/revisions/{new}", REPLACE)

    assert (seen_by().text, seen_by().other_texts) == (MAIZE, (RICE, WHEAT))
    assert [waiting.revision for waiting in reports.open_reports()] == [old_stock]


def test_a_read_that_cannot_be_vouched_for_replaces_nothing(console, account):
    imported(WHEAT)
    blurry = read(account(), MAIZE, confidence=0.4).revision.id
    assert console.submit(f"/admin/revisions/{blurry}", REPLACE).status_code == 409
    assert (seen_by().text, logged_actions()) == (WHEAT, [])
