"""Every route, tried by everyone. A route is taken to need an account unless it is listed here."""

import pytest

from app.core.database import db
from app.site import everything
from tests.admin.support import logged_actions, open_console
from tests.money import Buyer
from tests.production.routes import PERSON, TOKEN_NAME, Visitor, every_route, furnish, path_of

OPEN_TO_ANYONE = {
    *("GET /", "GET /pricing", "GET /licenses", "GET /privacy", "GET /offline", "GET /healthz"),
    *("GET /manifest.webmanifest", "GET /service-worker.js", "GET /static/<path:filename>"),
    *("GET /get-started", "POST /get-started", "GET /get-started/verdict", "GET /r/<code>"),
    *("GET /login", "POST /login", "POST /logout", "GET /register", "POST /register"),
    *("GET /reset", "POST /reset", "GET /reset/<token>", "POST /reset/<token>"),
    *("GET /confirm", "POST /confirm", "GET /confirm/<token>", "POST /confirm/<token>"),
    "GET /change-email/<token>",
    # Stripe's signature is its credential.
    "POST /webhooks/stripe",
    # Anyone can scan, search, capture and report.
    *("GET /label", "POST /label"),
    *("GET /scan", "POST /scan", "GET /search", "GET /products/<path:barcode>"),
    *("GET /products/<barcode>/history", "GET /products/<barcode>/report"),
    *("POST /products/<barcode>/report", "GET /capture/<barcode>", "POST /capture/<barcode>"),
    *("GET /capture/<barcode>/save", "POST /capture/<barcode>/save"),
    *(
        "POST /api/devices",
        "GET /api/lookup",
        "GET /api/search",
        "GET /api/openapi.json",
        "POST /api/barcode",
    ),
    *("POST /api/ocr", "POST /api/contributions", "POST /api/reports"),
    # A device has a profile of its own, and is shown what Premium would add.
    *("GET /api/profile", "PUT /api/profile", "GET /account", "GET /account/forget"),
    *(
        "POST /account/forget",
        "POST /account/conditions",
        "GET /me",
        "POST /me/consent",
        "GET /me/household",
    ),
    *("GET /me/avoid", "GET /me/fodmap", "GET /me/saved", "GET /me/history"),
    *("GET /me/history/<int(min=1, max=1000000):page>", "GET /me/alternatives"),
    "GET /me/alternatives/<barcode>",
}
FORM = {"reason": "Because", "decision": "retire", "name": "Mallory", "foods": "leek"}


@pytest.fixture
def parts(buyer, make_user, configure):
    configure(RATELIMIT_ENABLED="false")
    return furnish(buyer, make_user())


def answers(visitor, parts, wanted=lambda rule: True, **options):
    """Routes that erase the visitor's own data go last, so that they spoil no other's try."""
    for method, rule in sorted(every_route(), key=lambda route: "forget" in route[1].rule):
        if wanted(rule):
            form = None if method == "GET" or rule.rule.startswith("/api/") else FORM
            path = path_of(rule, parts)
            yield f"{method} {rule}", visitor.send(method, path, data=form, **options)


def is_console(rule):
    return rule.rule.startswith("/admin")


def is_refused(response):
    return response.status_code in (401, 403) or (response.location or "").startswith("/login")


def shows_the_owner(response, owner):
    return any(text in response.text for text in (owner.user.email, PERSON, TOKEN_NAME))


def held_on(owner):
    db.session.commit()
    return everything.export(owner.id)


def test_a_stranger_is_refused_by_every_route_that_is_not_listed_as_open(client, buyer, parts):
    before, found = held_on(buyer), dict(answers(Visitor(client), parts))
    assert {route for route in found if not is_refused(found[route])} == OPEN_TO_ANYONE
    assert [route for route in found if shows_the_owner(found[route], buyer)] == []
    assert held_on(buyer) == before


def test_another_member_can_neither_see_nor_change_what_is_the_owners(
    app, world, buyer, parts, make_user
):
    other = Buyer(world, make_user())
    furnish(other, make_user())
    owners = Visitor(app.test_client().sign_in(buyer.user))
    assert shows_the_owner(owners.send("GET", f"/me/household/{parts['person_id']}"), buyer)
    before, intruder = held_on(buyer), Visitor(app.test_client().sign_in(other.user))
    for route, response in answers(intruder, parts):
        assert buyer.user.email not in response.text, route
        if "/admin" in route or "/metrics" in route:
            assert response.status_code == 403, route
        elif "_id>" in route and "/revoke" not in route:
            assert response.status_code == 404, route
    assert held_on(buyer) == before
    assert logged_actions() == []


def test_every_console_route_needs_the_second_factor_and_takes_no_token(
    app, buyer, parts, make_user, bearer
):
    operator = make_user(operator=True)
    open_console(opened := app.test_client(), operator)
    before = held_on(buyer)
    for route, response in answers(Visitor(app.test_client().sign_in(operator)), parts, is_console):
        assert route.endswith("/admin/code") or response.location.startswith("/admin/code"), route
    program = Visitor(app.test_client())
    for route, response in answers(program, parts, is_console, headers=bearer(operator)):
        assert is_refused(response), route
    for route, response in answers(Visitor(opened), parts, is_console, headers={"X-CSRFToken": ""}):
        assert response.status_code == (200 if route.startswith("GET") else 400), route
    assert (held_on(buyer), logged_actions()) == (before, [])
