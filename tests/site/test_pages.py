import re
import tomllib
from html import unescape

import pytest
from flask import render_template_string

from app.diet.conditions import Condition
from app.diet.verdicts import Evidence, Needs, Verdict, assess
from app.site.pricing import quotes
from tests.support import ROOT

PUBLIC = ["/", "/pricing", "/licenses", "/privacy", "/get-started", "/scan", "/search", "/account"]


def words(response):
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", response.text)).split())


def test_public_pages_answer_a_new_visitor_and_disclaim_once(app):
    for path in PUBLIC:
        response = app.test_client().get(path)
        assert response.status_code == 200, path
        assert words(response).count("not medical advice") == 1, path


@pytest.mark.parametrize("path", ["/", "/pricing"])
def test_each_currency_shows_its_authored_price(client, path):
    for currency, price in {"GBP": "£10", "eur": "€12", "JPY": "JP¥1,900"}.items():
        assert f"{price} a month" in words(client.get(path, query_string={"currency": currency}))


def test_the_switcher_swaps_only_the_plans_and_the_choice_is_remembered(client):
    fragment = client.get("/pricing?currency=EUR", headers={"HX-Request": "true"})
    assert fragment.text.lstrip().startswith('<div id="plans"')
    assert "€12 a month" in words(client.get("/"))


def test_the_slider_quotes_what_the_bill_would_be():
    offers = quotes("GBP")
    assert [offers[n].bill for n in (0, 1, 3, 48, 50)] == ["£10", "£9.80", "£9.40", "40p", "Free"]
    assert offers[1].effort == "1 product · 2% off"
    assert len(offers) == 51


def test_the_slider_quotes_a_remainder_too_small_to_charge_as_free():
    assert quotes("GBP")[49].bill == "Free"


def test_the_slider_works_without_a_script_whatever_is_typed(client):
    for typed, bill in {"3": "£9.40", "-4": "£10", "9" * 30: "Free", "lots": "£7"}.items():
        assert f"{bill} for that month" in words(client.get(f"/pricing?products={typed}"))


def test_only_an_account_is_offered_checkout(client, user):
    assert 'action="/checkout"' not in client.get("/pricing").text
    assert 'action="/checkout"' in client.sign_in(user).get("/pricing").text
    user.confirmed_at = None
    page = client.get("/pricing").text
    assert 'action="/checkout"' not in page
    assert "Confirm your e-mail address to start earning" in page


def test_the_terms_take_their_figures_from_the_settings(configure, request):
    configure(MUNCHABLE_PERCENT_PER_PRODUCT=5, MUNCHABLE_SPONSOR_PERCENT=40)
    terms = words(request.getfixturevalue("client").get("/licenses"))
    assert "takes 5% off one month, which is 50p. Adding 20 in a calendar month" in terms
    assert "You get 40% off" in terms


def test_every_library_that_we_depend_on_is_credited(client):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    credited = set(re.findall(r"[\w-]+", words(client.get("/licenses")).lower()))
    assert {re.match(r"[\w-]+", line)[0].lower() for line in project["dependencies"]} <= credited


def test_the_home_pages_example_is_a_verdict_that_we_would_give(client):
    shown = re.search(r'class="ingredients">(.*?)</p>', client.get("/").text)[1]
    assessment = assess(Evidence(re.sub("<[^>]+>", "", shown)), Needs((Condition.COELIAC,)))
    assert assessment.verdict is Verdict.AVOID


def test_an_error_is_a_page_with_a_way_on_or_a_bare_fragment(client):
    page = client.get("/nowhere")
    fragment = client.get("/nowhere", headers={"HX-Request": "true"})
    assert (page.status_code, fragment.status_code) == (404, 404)
    assert "Nothing on this shelf" in page.text
    assert words(fragment) == "There is nothing at this address."


def test_the_frame_is_never_another_visitors(app, client, user):
    assert 'href="/login"' not in client.sign_in(user).get("/privacy").text
    assert 'href="/login"' in app.test_client().get("/privacy").text
    assert '<a href="/search" aria-current="page">' in client.get("/search").text


def test_components_keep_text_as_text(app):
    source = "{{ ui.field('a', t, value=t, error=t, title=t) }}{{ ui.notice(t) }}{{ ui.empty(t) }}"
    with app.test_request_context():
        drawn = render_template_string(source, t='"><b>')
    assert "<b>" not in drawn
    assert drawn.count("&#34;&gt;&lt;b&gt;") == 6


def test_the_plans_give_a_products_worth_in_money_as_well_as_percent(client):
    for currency, worth in {"GBP": "20p", "JPY": "JP¥38"}.items():
        assert f"2% ({worth}) off" in words(client.get(f"/pricing?currency={currency}"))
