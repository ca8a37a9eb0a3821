import json
import re

import pytest
from flask import g, render_template

from app.catalog import reports
from app.core.database import db
from tests.support import real_data

NEW = "9521234567899"


@pytest.mark.both_databases
def test_a_verdict_is_the_worst_over_the_conditions_and_says_why(shopper, stock):
    barcode = stock("Rice, whey powder. May contain sesame.", brands="Pretend")

    answer = shopper.has("eggs", "sesame", "milk").lookup(barcode)

    assert answer["verdict"] == "avoid"
    assert answer["verdicts"] == {"eggs": "clear", "sesame": "caution", "milk": "avoid"}
    first, product = answer["findings"][0], answer["product"]
    assert first["condition"] == "milk"
    assert "whey" in product["text"][slice(*first["span"])]
    assert first["reason"]
    assert (product["name"], product["brand"], product["source"]) == (
        "Biscuits",
        "Pretend",
        "import",
    )
    assert "Open Food Facts" in product["credit"]


def test_with_no_conditions_there_is_a_product_and_no_verdict(client, stock):
    barcode = stock("Rice, milk.")

    answer = client.get(f"/api/lookup?barcode={barcode}").json
    page = client.get(f"/products/{barcode}").text

    assert answer["product"]["text"] == "Rice, milk."
    assert (answer["verdict"], answer["findings"]) == (None, [])
    assert 'class="verdict' not in page
    assert 'href="/get-started"' in page


def test_a_product_that_we_do_not_hold_is_unknown_and_invites_a_photo(shopper):
    answer = shopper.has("milk").lookup(NEW)

    assert (answer["barcode"], answer["product"], answer["verdict"]) == (NEW, None, "unknown")
    assert f'action="/capture/{NEW}"' in shopper.page(f"/products/{NEW}")


def test_every_spelling_of_a_barcode_finds_the_one_product(shopper, stock):
    stock("Rice.", "Rice cakes", code="0071832045194")
    link = "https://id.example/01/00071832045194"
    for typed in ("071832045194", "00071832045194", " 0 71832-04519 4", "71832045194.0", link):
        assert shopper.lookup(typed)["barcode"] == "0071832045194"
        assert "Rice cakes" in shopper.page(f"/products/{typed}")


def test_a_scanner_that_names_the_symbology_is_believed(client):
    path = "/api/lookup?barcode=01234565"
    assert client.get(path).json["barcode"] == "01234565"
    assert client.get(path + "&symbology=upc_e").json["barcode"] == "0012345000065"


def test_a_refused_barcode_says_why(client):
    assert client.get("/api/lookup").json["error"] == "barcode_missing"
    for typed in ("9521234567890", "<b>crisps", "2012345678903", "9" * 5000):
        refusal = client.get("/api/lookup", query_string={"barcode": typed})
        page = client.get(f"/products/{typed}")
        assert refusal.status_code == page.status_code == 422
        assert refusal.json["message"][-20:] in page.text
        assert "<b>" not in page.text


def test_one_strangers_photo_is_not_clear_for_an_allergy_until_another_agrees(
    new_shopper, photograph
):
    author, other = (new_shopper().has("milk", "coeliac", "reflux") for _ in range(2))
    photograph(NEW, "Rice, salt.", by=author.user)

    assert author.lookup(NEW)["verdict"] == "clear"
    answer = other.lookup(NEW)
    assert answer["verdicts"] == {"milk": "unknown", "coeliac": "unknown", "reflux": "clear"}
    assert answer["product"]["doubts"] == ["unconfirmed"]
    assert "Confirm it with a photo" in other.page(f"/products/{NEW}")

    photograph(NEW, "Rice, salt.")

    assert other.lookup(NEW)["verdict"] == "clear"
    page = other.page(f"/products/{NEW}")
    assert "Confirm it with a photo" not in page
    assert "Open Food Facts" not in page


def test_a_blurry_read_is_never_clear_even_for_its_author(shopper, photograph):
    photograph(NEW, "Rice, salt.", by=shopper.user, confident=False)

    assert shopper.has("reflux").lookup(NEW)["verdict"] == "unknown"
    assert "Take a sharper photo" in shopper.page(f"/products/{NEW}")


def test_a_report_stops_clear_on_the_very_next_scan(shopper, stock):
    barcode = stock("Rice, salt.")
    assert shopper.has("milk").lookup(barcode)["verdict"] == "clear"

    reports.report(barcode, shopper.caller, "The pack lists butter.")

    assert shopper.lookup(barcode)["verdict"] == "unknown"
    assert "reported" in shopper.page(f"/products/{barcode}")


def test_a_trigger_in_any_revision_shows_until_that_one_is_retired(shopper, stock, photograph):
    barcode = stock("Rice, salt.")
    revision = photograph(barcode, "Rice, butter, salt.")
    assert shopper.has("milk").lookup(barcode)["verdict"] == "avoid"

    reports.retire(revision)

    assert shopper.lookup(barcode)["verdict"] == "clear"


def test_an_imports_tags_count_when_its_text_says_nothing(shopper, stock):
    barcode = stock("Rice, salt.", allergens="en:milk", traces_tags="en:nuts")
    verdicts = shopper.has("milk", "nuts").lookup(barcode)["verdicts"]
    assert verdicts == {"milk": "avoid", "nuts": "caution"}


def test_the_page_leads_with_the_answer_and_marks_what_is_at_fault(shopper, stock):
    barcode = stock("Rice, butter, salt. May contain sesame.")

    page = shopper.has("milk", "sesame", "eggs").page(f"/products/{barcode}")

    assert page.index('class="verdict avoid"') < page.index("Checked for you") < page.index("<mark")
    assert re.findall(r'<mark class="(\w+)">(\w+)', page) == [
        ("avoid", "butter"),
        ("caution", "sesame"),
    ]
    for words in ("For you:", "Eggs", "Imported on 10 March 2027", "Open Database License"):
        assert words in page
    links = re.findall(rf'href="(/[^"]*{barcode}[^"]*)"', page)
    assert len(links) == 4
    assert [shopper.client.get(link).status_code for link in links] == [200] * 4


def test_the_answer_is_a_fragment_that_needs_only_a_barcode(app, shopper, stock):
    barcode = stock("Rice, butter.")
    with app.test_request_context():
        g.caller = shopper.has("milk").caller
        fragment = render_template("scans/_answer.html", barcode=barcode)
    assert 'class="verdict avoid"' in fragment
    assert '<mark class="avoid">butter' in fragment


def test_a_label_stays_text_on_the_page(shopper, photograph):
    photograph(NEW, "Rice, <script>milk</script>, <img src=x>.")
    page = shopper.has("milk").page(f"/products/{NEW}")
    assert "<script>" not in page
    assert "<img src=x" not in page


def test_a_free_lookup_stores_nothing_and_is_not_cached(shopper, stock):
    barcode = stock("Rice, butter.")
    shopper.has("milk")
    before = {
        table: db.session.execute(table.select()).all() for table in db.metadata.sorted_tables
    }

    for path in (f"/api/lookup?barcode={barcode}", f"/products/{barcode}"):
        assert shopper.client.get(path).headers["Cache-Control"] == "no-store"

    assert before == {table: db.session.execute(table.select()).all() for table in before}


def test_real_labels_get_a_page_that_agrees_with_the_api(shopper, stock):
    lines = real_data("food/products.jsonl").read_text().splitlines()
    shopper.has("ibs", "coeliac", "nuts")
    for product in map(json.loads, lines[::60]):
        barcode = stock(product["ingredients_text"])
        verdict = shopper.lookup(barcode)["verdict"]
        assert f'class="verdict {verdict}"' in shopper.page(f"/products/{barcode}")
