from sqlalchemy import event

from app.catalog import reports
from app.core.database import db
from tests.catalog.support import BARCODE, MAIZE, WHEAT, barcode, device, imported, read, seen_by

PAGE = f"/products/{BARCODE}"
MARKUP = "<img src=x>"


def test_search_answers_a_page_a_fragment_and_the_api(client):
    imported(product_name=f"Rice cakes {MARKUP}", brands="Alder")
    page = client.get("/search?q=ric").text
    fragment = client.get("/search?q=ric", headers={"HX-Request": "true"}).text
    assert fragment.strip() in page
    assert "<html" not in fragment
    assert f'href="{PAGE}"' in fragment
    assert MARKUP not in page + client.get("/search", query_string={"q": f'">{MARKUP}'}).text
    assert client.get("/api/search?q=alder").json == {
        "products": [{"barcode": BARCODE, "name": f"Rice cakes {MARKUP}", "brand": "Alder"}]
    }
    assert "No product matches" in client.get("/search?q=zzz").text
    assert f'href="{PAGE}"' in client.get(f"/search?q=0{BARCODE}").text


def test_the_api_takes_a_report_or_says_why_not(client, bearer):
    imported()
    headers = bearer()

    def send(**body):
        answer = client.post("/api/reports", json=body, headers=headers)
        return answer.status_code, answer.json.get("error")

    assert send(barcode=BARCODE, reason=" ") == (422, "reason_missing")
    assert send(barcode=BARCODE, reason="x" * 2001) == (422, "reason_too_long")
    assert send(barcode="123", reason="Wrong") == (422, "barcode_length")
    assert send(barcode=barcode(5), reason="Wrong") == (404, "nothing_to_report")
    assert not seen_by().reported
    assert send(barcode=f"0{BARCODE}", reason="Wrong") == (201, None)
    assert seen_by().reported
    assert [send(barcode=BARCODE, reason="Wrong") for _ in range(30)][-1] == (429, "rate_limited")


def test_a_new_visitor_reports_through_the_form_and_loses_nothing_to_a_refusal(client):
    imported(WHEAT)
    assert WHEAT in client.get(f"{PAGE}/report").text
    refused = client.submit(f"{PAGE}/report", {"reason": "long " * 500})
    assert refused.status_code == 422
    assert "long " * 500 in refused.text
    assert client.submit(f"{PAGE}/report", {"reason": "It lists milk"}).location == PAGE
    assert reports.open_reports()[0].reports[0].reason == "It lists milk"


def test_a_report_cannot_name_another_product_s_revision(client):
    imported()
    other = read(device(), code=barcode(2)).revision.id
    for revision in (other, 10**30):
        answer = client.submit(f"{PAGE}/report?revision={revision}", {"reason": "Wrong"})
        assert answer.status_code == 404


def test_the_history_shows_every_revision_credits_imports_and_names_nobody(client, account):
    imported(WHEAT, traces_tags=["en:sesame-seeds"])
    reports.retire(read(account(), MAIZE).revision.id)
    read(account(), f"Rice {MARKUP}")
    reports.report(BARCODE, account(), "A private reason")
    page = client.get(f"{PAGE}/history").text
    assert page.index("Rice &lt;img") < page.index(MAIZE) < page.index(WHEAT)
    for shown in ("Open Food Facts", "sesame seeds", "Retired", "Reported", "Not yet confirmed"):
        assert shown in page
    for hidden in ("example.com", "user:", "Yours", "A private reason", MARKUP):
        assert hidden not in page
    assert client.get(f"/products/{barcode(5)}/history").status_code == 404


def test_the_history_makes_no_more_queries_as_it_grows(client, account):
    statements = []
    event.listen(db.engine, "before_cursor_execute", lambda *call: statements.append(call[2]))
    counts = set()
    for text in (WHEAT, MAIZE, WHEAT):
        read(account(), text)
        statements.clear()
        assert text in client.get(f"{PAGE}/history").text
        counts.add(len(statements))
    assert len(counts) == 1
