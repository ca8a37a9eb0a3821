"""History, saved products and alternatives."""

import re

import pytest
from sqlalchemy import select

from app.catalog import reports
from app.core import pauses
from app.core.database import db
from app.core.models import Mail
from app.scans import history, profiles, saved
from app.scans.models import Scan
from app.scans.people import household_of

RECIPE = "Rice flour, sugar, sunflower oil, potato starch, cocoa powder, salt."
WITH_NUTS = "Rice flour, sugar, hazelnuts, potato starch, cocoa powder, salt."


def listed(page):
    return re.findall(r'href="/products/(\d+)"', page)


def changes(shopper):
    return saved.changes(household_of(shopper.caller))


@pytest.mark.both_databases
def test_history_lists_each_product_once_newest_first_with_todays_verdict(member, stock, clock):
    first, second = stock("Rice, egg."), stock("Rice.")
    for barcode in (first, second, first):
        clock.advance(minutes=1)
        member.lookup(barcode)
    assert "badge avoid" not in member.page("/me/history")

    page = member.has("eggs").page("/me/history")

    assert listed(page) == [first, second]
    assert re.findall(r'class="badge (\w+)', page) == ["avoid", "clear"]


@pytest.mark.both_databases
def test_looking_again_is_written_only_if_it_changes_the_order_or_the_day(member, stock, clock):
    def look(barcode, **later):
        clock.advance(**later)
        member.lookup(barcode)
        latest = history.page(household_of(member.caller), 1)[0][0]
        return latest.barcode, latest.scanned_at

    rice, oats = stock("Rice."), stock("Oats.")
    assert look(rice, minutes=1) == look(rice, minutes=1)
    assert look(rice, days=1) == (rice, clock.now)
    assert look(oats, minutes=1) == (oats, clock.now)
    assert look(rice, minutes=1) == (rice, clock.now)


def test_history_comes_in_pages(member, stock, clock, monkeypatch):
    monkeypatch.setattr(history, "PAGE_SIZE", 2)
    barcodes = [stock("Rice.") for _ in range(3)]
    for barcode in reversed(barcodes):
        clock.advance(minutes=1)
        member.page(f"/products/{barcode}")

    assert 'href="/me/history/2"' in member.page("/me/history")
    assert listed(member.page("/me/history/2")) == barcodes[2:]


def test_history_can_be_paused_and_erased_and_a_lapse_only_stops_it(member, stock, clock):
    kept, paused, resumed, lapsed = (stock("Rice.") for _ in range(4))
    member.lookup(kept)
    member.post("/me/history/keep")
    member.lookup(paused)
    member.post("/me/history/keep", {"keep": ""})
    clock.advance(minutes=1)
    member.lookup(resumed)
    member.lapses()
    member.lookup(lapsed)

    assert listed(member.page("/me/history")) == [resumed, kept]
    member.post("/me/history/clear")
    assert listed(member.page("/me/history")) == []


def test_a_scan_that_overlaps_a_withdrawal_of_consent_is_not_recorded(member, stock):
    household = household_of(member.caller)
    profiles.forget(member.caller)
    history.record(household, stock("Rice."))
    assert db.session.scalars(select(Scan)).all() == []


@pytest.mark.both_databases
def test_a_new_recipe_is_noticed_until_it_is_acknowledged(member, stock, photograph):
    barcode = stock(RECIPE)
    member.saves(barcode)
    revision = photograph(barcode, WITH_NUTS)

    change = changes(member)[barcode]
    assert (change.added, change.removed) == (["hazelnuts"], ["sunflower oil"])
    assert change.allergens == ["nuts"]
    assert "has a new recipe" in member.page("/me")
    for path in ("/me/saved", f"/products/{barcode}"):
        assert "seems to have changed" in member.page(path)

    member.post("/me/saved/seen", {"barcode": barcode, "revision": revision})

    photograph(barcode, WITH_NUTS)
    assert changes(member) == {}


def test_acknowledging_one_change_does_not_hide_a_later_one(member, stock, photograph):
    barcode = stock(RECIPE)
    member.saves(barcode)
    shown = photograph(barcode, WITH_NUTS)
    photograph(barcode, WITH_NUTS + " May contain egg.")
    elsewhere = photograph(stock(RECIPE), RECIPE)

    for revision in (shown, elsewhere, 10**30, "x"):
        member.post("/me/saved/seen", {"barcode": barcode, "revision": revision})

    assert changes(member)[barcode].allergens == ["eggs"]


def test_another_read_a_blurry_one_or_a_retired_one_is_no_change(member, stock, photograph):
    barcode = stock(RECIPE)
    photograph(barcode, "An older recipe: oats.")
    member.saves(barcode)

    photograph(barcode, "INGREDIENTS: " + RECIPE.upper().replace("SUNFLOWER", "SUNFLOWFR"))
    photograph(barcode, WITH_NUTS, confident=False)
    reports.retire(photograph(barcode, "Chalk."))

    assert changes(member) == {}


def test_one_letter_or_one_tag_is_a_change_if_it_brings_an_allergen(member, stock):
    letter, tag = stock(RECIPE), stock(RECIPE)
    member.saves(letter)
    member.saves(tag)

    stock(RECIPE.replace("salt", "malt"), code=letter)
    stock(RECIPE, code=tag, traces_tags="en:sesame-seeds")

    assert [changes(member)[each].allergens for each in (letter, tag)] == [["gluten"], ["sesame"]]


@pytest.mark.both_databases
def test_a_change_is_mailed_once_and_the_mail_names_no_product(member, stock, photograph, clock):
    barcode = stock(RECIPE, "Cocoa thins")
    member.saves(barcode)
    photograph(barcode, RECIPE)
    assert saved.mail_changes() == {"unchanged": 1}
    photograph(barcode, WITH_NUTS)

    assert saved.mail_changes(dry_run=True) == {"mailed": 1}
    assert saved.mail_changes() == {"mailed": 1}
    clock.advance(days=1)
    assert saved.mail_changes() == {}

    mail = db.session.scalars(select(Mail)).one()
    assert "/me/saved" in mail.body
    assert not re.search(f"{barcode}|thins|hazel", mail.subject + mail.body + mail.once_key)


def test_the_kill_switch_holds_the_mail_back_and_loses_none(member, stock, photograph):
    barcode = stock(RECIPE)
    member.saves(barcode)
    photograph(barcode, WITH_NUTS)

    pauses.pause(saved.JOB)
    assert saved.mail_changes() == {}
    pauses.resume(saved.JOB)
    assert saved.mail_changes() == {"mailed": 1}


def test_saved_products_outlast_a_lapse_and_can_be_removed(member, new_shopper, stock, photograph):
    barcode = stock(RECIPE)
    member.saves(barcode)
    member.lapses()
    photograph(barcode, WITH_NUTS)
    new_shopper().has().post("/me/saved/remove", {"barcode": barcode})

    assert "seems to have changed" in member.page("/me/saved")
    member.post("/me/saved/remove", {"barcode": barcode})
    assert listed(member.page("/me/saved")) == []


def test_a_product_that_we_do_not_hold_cannot_be_saved(member):
    assert member.saves("9521234567899").status_code == 404


@pytest.mark.both_databases
def test_alternatives_are_similar_and_clear_for_the_whole_household(member, stock):
    member.adds("Sam", "eggs")
    scanned = stock("Rice, butter.", "Butter biscuits")
    clear = stock("Rice, sugar.", "Rice biscuits")
    stock("Rice, egg.", "Egg biscuits")
    stock("Rice, zorpblix.", "Odd biscuits")
    stock("Rice. May contain milk.", "Thin biscuits")
    stock("Water.", "Still water")
    reports.report(stock("Rice.", "Plain biscuits"), member.caller, "It has butter.")

    assert listed(member.page(f"/me/alternatives/{scanned}")) == [scanned, clear]
    member.lapses()
    assert listed(member.page(f"/me/alternatives/{scanned}")) == [scanned]


def test_the_search_for_alternatives_is_bounded(member, stock, configure):
    scanned, *_ = (stock("Rice.", "Rice biscuits") for _ in range(6))
    for limits, found in (((3, 8), 3), ((60, 2), 2)):
        configure(MUNCHABLE_ALTERNATIVES_CHECKED=limits[0], MUNCHABLE_ALTERNATIVES_SHOWN=limits[1])
        assert len(listed(member.page(f"/me/alternatives/{scanned}"))[1:]) == found


def test_no_page_makes_more_queries_for_more_products_or_people(member, stock, photograph):
    def grow(name):
        barcode = stock(RECIPE)
        member.adds(name, "eggs")
        member.lookup(barcode)
        member.saves(barcode)
        photograph(barcode, RECIPE + " Fig.")
        return barcode

    def selects(path):
        member.page(path)
        statements = []
        db.session.connection().connection.set_trace_callback(statements.append)
        member.page(path)
        # The full-text index reports its own inner reads too, as comments.
        return sum(statement.startswith("SELECT") for statement in statements)

    barcode = grow("Sam")
    paths = [
        "/me",
        "/me/saved",
        "/me/history",
        f"/products/{barcode}",
        f"/me/alternatives/{barcode}",
    ]
    few = [selects(path) for path in paths]
    for name in ("Jo", "Al", "Bo"):
        grow(name)

    assert all(few)
    assert [selects(path) for path in paths] == few
