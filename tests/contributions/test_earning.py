from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.accounts import tokens, users
from app.accounts.caller import Caller
from app.catalog import reports, revisions
from app.contributions import personal_data
from app.contributions.earning import History, Reason, decide
from app.contributions.months import current_month, points
from app.contributions.settlement import settle_months
from app.core.database import db
from tests.contributions.support import (
    contribute,
    contribute_many,
    label,
    new_barcode,
    take_out_of_service,
)

BISCUITS = (
    "Wheat flour, sugar, palm oil, wholemeal wheat flour, glucose syrup, raising agents "
    "(sodium bicarbonate, ammonium bicarbonate), salt. May contain milk and sesame."
)
BLURRY = 0.4

histories = st.builds(
    History, st.booleans(), st.booleans(), st.integers(0, 30), st.integers(0, 3), st.integers(0, 60)
)


@given(st.booleans(), st.booleans(), st.booleans(), st.none() | histories)
def test_a_contribution_earns_exactly_when_every_condition_holds(confident, held, repeat, history):
    reason = decide(confident=confident, held_servable=held, repeat=repeat, history=history)
    assert reason.earned == bool(
        history
        and confident
        and not (held or repeat or history.added_it_before or history.barcode_paid_for)
        and history.earned_today < 25
        and history.barcodes_with_this_label <= 1
    )


@pytest.mark.parametrize(("before", "says_plus_one"), [(49, True), (50, False)])
def test_past_a_free_month_we_stop_saying_plus_one(before, says_plus_one):
    history = replace(History(), products_this_month=before)
    reason = decide(confident=True, held_servable=False, repeat=False, history=history)
    assert reason.earned
    assert ("+1" in reason.message) == says_plus_one


def test_every_reason_has_its_own_message():
    assert len({reason.message for reason in Reason}) == len(Reason)


def test_a_device_adds_a_product_and_earns_nothing(app, user):
    saved = contribute(Caller(device_id=tokens.register_device()[0]))
    assert (saved.reason, saved.points) == ("no_account", 0)
    assert contribute(user, saved.barcode).reason == "already_known"


def test_a_blurry_read_is_saved_earns_nothing_and_leaves_a_sharp_retake_to_earn(user):
    blurry = contribute(user, confidence=BLURRY)
    assert (blurry.reason, blurry.points) == ("low_confidence", 0)
    assert [revision.servable for revision in revisions.history(blurry.barcode)] == [False]

    assert contribute(user, blurry.barcode).reason == "new_product"
    assert current_month(user.id).new_products == 1


def test_corrections_improvements_and_confirmations_earn_a_point_each(make_user):
    first, second = make_user(), make_user()
    confirmed, corrected = contribute_many(first, 2)
    improved = contribute(first, confidence=BLURRY).barcode

    assert contribute(second, confirmed).points == 1
    assert contribute(second, corrected, BISCUITS).points == 1
    assert contribute(second, improved).points == 1
    assert (points(first.id), points(second.id)) == (0, 3)


def test_saying_the_same_again_or_unclearly_earns_no_point(make_user):
    first, second = make_user(), make_user()
    barcode = contribute(first).barcode
    contribute(second, barcode)

    assert contribute(second, barcode).points == 0
    assert contribute(second, barcode, BISCUITS, BLURRY).points == 0


@pytest.mark.parametrize("retaken_as", [None, BISCUITS])
def test_nobody_earns_again_by_retaking_their_own_reported_product(user, retaken_as):
    barcode = contribute(user).barcode
    take_out_of_service(barcode)
    assert contribute(user, barcode, retaken_as).reason == "already_contributed"


def test_a_first_try_that_earned_nothing_is_still_the_contributors_earliest(user, configure, clock):
    configure(MUNCHABLE_DAILY_EARNING_LIMIT=1)
    _, barcode = contribute_many(user, 2)
    take_out_of_service(barcode)
    clock.advance(days=1)
    assert contribute(user, barcode, BISCUITS).reason == "already_contributed"


def test_replacing_a_product_that_nobody_was_paid_for_earns(make_user, clock):
    first, second = make_user(), make_user()
    _, barcode = contribute_many(first, 2)
    reports.retire(take_out_of_service(barcode))
    clock.set("2027-04-09")
    settle_months()
    assert contribute(second, barcode, BISCUITS).reason == "new_product"


@pytest.mark.parametrize("since_deleted", [False, True])
def test_a_barcode_that_was_paid_for_never_earns_again(make_user, clock, since_deleted):
    first, second = make_user(), make_user()
    barcode = contribute(first).barcode
    clock.set("2027-04-09")
    settle_months()
    reports.retire(take_out_of_service(barcode))
    if since_deleted:
        personal_data.erase(first.id)
        users.erase(first.id)
    db.session.commit()

    assert contribute(second, barcode, BISCUITS).reason == "already_paid"


@pytest.mark.both_databases
def test_the_twenty_sixth_product_of_a_day_is_saved_and_does_not_earn(user, clock):
    clock.set("2027-03-10T00:00")
    contribute_many(user, 25)
    clock.set("2027-03-10T23:59:59")
    one_too_many = contribute(user)
    assert one_too_many.reason == "daily_limit"
    assert revisions.has_servable(one_too_many.barcode)

    clock.advance(seconds=1)
    assert contribute(user).reason == "new_product"
    assert current_month(user.id).new_products == 26


@pytest.mark.both_databases
def test_one_label_earns_for_two_pack_sizes_and_no_more(make_user, clock):
    user, neighbour = make_user(), make_user()
    assert contribute(user, text=BISCUITS).reason.earned
    assert contribute(user, text=BISCUITS.upper()).reason.earned
    clock.advance(days=900)

    misread = BISCUITS.replace("palm oil,", "paIm oll.").replace("sodium", "sodlum")
    assert contribute(user, text=misread).reason == "same_label"
    assert contribute(user, new_barcode(), label(1)).reason.earned
    assert contribute(neighbour, text=BISCUITS).reason.earned
