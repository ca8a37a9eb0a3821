import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.core.errors import Refusal
from app.scans.household import parse_foods
from app.scans.people import household_of

PAGES = ("", "/household", "/avoid", "/fodmap", "/saved", "/history", "/alternatives")


def people(shopper):
    return {person.name: person.needs for person in household_of(shopper.caller).people}


@pytest.mark.both_databases
def test_one_scan_checks_everyone_and_the_page_leads_with_the_worst(member, stock):
    barcode = stock("Rice, egg, salt.")
    member.adds("Sam", "eggs")

    answer, page = member.lookup(barcode), member.page(f"/products/{barcode}")

    assert answer["verdict"] == "clear"
    assert [(each["name"], each["verdict"]) for each in answer["household"]] == [("Sam", "avoid")]
    assert 'class="verdict avoid"' in page
    assert "For Sam:" in page


def test_someone_with_nothing_to_check_is_not_called_clear(member, stock):
    member.adds("Sam")
    page = member.page(f"/products/{stock('Rice.')}")
    assert "For Sam:" not in page
    assert "Not checked" in page


def test_an_avoid_list_is_checked_like_a_condition(member, stock):
    member.has().avoids("Coconut, E621")

    answer = member.lookup(stock("Rice, desiccated coconut."))

    assert answer["verdict"] == "avoid"
    assert answer["findings"][0]["condition"] is None
    assert member.lookup(stock("Rice, salt."))["verdict"] == "clear"
    assert member.lookup(stock("Rice, zorpblix."))["verdict"] == "unknown"


def test_tolerating_a_fodmap_lifts_only_that_group_and_only_for_ibs(member, stock):
    member.has("ibs", "lactose", "milk").tolerates("lactose")

    verdicts = member.lookup(stock("Milk, salt."))["verdicts"]

    assert verdicts == {"ibs": "clear", "lactose": "avoid", "milk": "avoid"}
    assert member.lookup(stock("Milk, onion."))["verdicts"]["ibs"] == "avoid"
    assert member.tolerates("sugar").status_code == 422


def test_anyone_sees_what_premium_does_and_the_way_to_it(client, shopper):
    for visitor in (client, shopper.has("ibs").client):
        for page in PAGES:
            text = visitor.get(f"/me{page}").text
            assert "See Premium" in text
            assert 'action="/me' not in text


def test_a_free_user_can_add_nothing(shopper, stock):
    barcode = stock("Rice.")
    shopper.has("ibs")
    tries = shopper.adds("Sam"), shopper.avoids("figs"), shopper.tolerates("gos")

    assert {each.status_code for each in (*tries, shopper.saves(barcode))} == {403}
    assert list(people(shopper)) == [""]
    assert not people(shopper)[""].avoid
    assert not people(shopper)[""].tolerated


def test_premium_without_consent_stores_nothing_until_it_is_given(shopper, stock):
    barcode = stock("Rice.")
    assert "First, your consent" in shopper.subscribes().page("/me/saved")
    assert shopper.adds("Sam").status_code == shopper.saves(barcode).status_code == 422
    assert shopper.post("/me/consent").status_code == 422

    shopper.post("/me/consent", {"consent": "on"})

    assert shopper.adds("Sam").status_code == 303
    assert shopper.post("/me/household", {"name": "Jo"}).status_code == 422
    assert list(people(shopper)) == ["", "Sam"]


def test_a_lapse_stops_additions_and_everything_is_still_checked(member, stock):
    barcode = stock("Rice, egg, coconut.")
    member.has("ibs").adds("Sam", "eggs")
    member.avoids("coconut")
    member.tolerates("gos")
    before = member.lookup(barcode)

    member.lapses()

    tries = member.adds("Jo"), member.avoids("figs"), member.tolerates("gos", "polyols")
    assert {each.status_code for each in tries} == {403}
    assert member.lookup(barcode) == before
    assert before["verdict"] == before["household"][0]["verdict"] == "avoid"


def test_after_a_lapse_a_household_can_still_be_put_right_or_removed(member):
    member.adds("Sam", "eggs")
    member.avoids("coconut, figs")
    member.tolerates("gos")
    member.lapses()
    sam = f"/me/household/{member.id_of('Sam')}"

    member.post(sam, {"name": "sam", "conditions": ["eggs", "fish"]})
    member.post(f"/me/avoid/{member.id_of()}/remove", {"food": "figs"})
    member.tolerates()

    assert people(member)["sam"].conditions == ("eggs", "fish")
    assert (people(member)[""].avoid, people(member)[""].tolerated) == (("coconut",), set())
    member.post(f"{sam}/remove")
    assert list(people(member)) == [""]


def test_nobody_can_see_or_change_another_household(member, new_shopper):
    member.adds("Sam", "eggs")
    sam, before, other = member.id_of("Sam"), people(member), new_shopper().subscribes().has()
    form = {"name": "Jo", "foods": "figs", "food": "figs", "groups": "gos"}

    assert other.client.get(f"/me/household/{sam}").status_code == 404
    for path in ("household/{}", "household/{}/remove", "avoid/{}", "avoid/{}/remove", "fodmap/{}"):
        assert other.post(f"/me/{path.format(sam)}", form).status_code == 404
    assert member.post(f"/me/household/{member.id_of()}/remove").status_code == 404
    assert people(member) == before


def test_a_mistake_in_a_name_keeps_what_was_chosen(member):
    member.adds("Sam")
    for name in (" SAM ", "you", " \u200b", "x" * 41):
        answer = member.adds(name, "fish")
        assert answer.status_code in (409, 422)
        assert 'value="fish" checked' in answer.text
    assert list(people(member)) == ["", "Sam"]


def test_lists_stop_at_their_limits(member, configure, stock):
    configure(MUNCHABLE_HOUSEHOLD_SIZE=2, MUNCHABLE_AVOID_LIST_SIZE=2, MUNCHABLE_SAVED_PRODUCTS=1)
    first = stock("Rice.")

    assert [member.adds(name).status_code for name in ("Sam", "Jo")] == [303, 422]
    assert [member.avoids(f).status_code for f in ("fig, FIG, kiwi", "kiwi", "yam")] == [
        303,
        303,
        422,
    ]
    assert [member.saves(b).status_code for b in (first, first, stock("Oats."))] == [303, 303, 422]


def test_names_and_foods_stay_text_and_out_of_the_cookie(member, stock):
    barcode = stock("Rice.")
    member.adds("<i>Sam", "ibs")
    member.avoids("<i>figs", "<i>Sam")

    with member.client.session_transaction() as session:
        assert "Sam" not in str(dict(session))
    paths = [f"/products/{barcode}", f"/me/household/{member.id_of('<i>Sam')}"]
    for path in (*paths, "/me/household", "/me/avoid", "/me/fodmap"):
        page = member.page(path)
        assert "&lt;i&gt;Sam" in page
        assert "<i>" not in page


@pytest.mark.parametrize(
    "typed", ["Palm  oil;E621", "- palm oil\r\n\r\n- e621\r\n", '\ufeff"palm\xa0oil"\tE621.']
)
def test_foods_can_be_typed_or_pasted_in_any_usual_way(typed):
    assert parse_foods(typed) == ["palm oil", "e621"]


@given(st.text())
def test_any_text_gives_foods_or_a_refusal(typed):
    try:
        foods = parse_foods(typed)
    except Refusal as refusal:
        assert refusal.error == "invalid_food"  # noqa: PT017
    else:
        assert all(food.isprintable() and 0 < len(food) <= 60 for food in foods)
