import ast
import json
import random
import subprocess
import sys
from typing import get_args, get_origin

import pytest
import requests
import stripe

from sandbox import Switches
from sandbox.api import forms, params, resources, routing  # noqa: F401
from sandbox.errors import ApiError
from sandbox.kinds import API_VERSION, KINDS
from tests.contract.shop import DAY, connect, refusal
from tests.sandbox.conftest import START, World
from tests.support import ROOT

ROUTES = [route for routes in routing.ROUTES.values() for route in routes]


def raw(world, method, path, **options):
    options.setdefault("auth", (world.box.key, ""))
    return requests.request(method, f"{world.base}/v1/{path}", **options)


def one_of_everything(world):
    world.listen("*")
    promotion = {"type": "coupon", "coupon": world.coupon(10, "forever")}
    code = world.api.promotion_codes.create({"promotion": promotion})
    subscription = world.buy(managed=True, discounts=[{"promotion_code": code.id}])
    note = {"amount": 200, "refund_amount": 100, "credit_amount": 100}
    world.api.credit_notes.create({"invoice": subscription.latest_invoice, **note})
    world.act.dispute(subscription.latest_invoice)
    world.api.billing_portal.sessions.create({"customer": subscription.customer})
    world.api.test_helpers.test_clocks.create({"frozen_time": world.now})
    for card in ("link", "bank", "apple_pay"):
        world.buy(card)
    world.checkout()
    world.fail_renewal(world.subscribe())
    world.draft(subscription)


def unknown_fields(obj, model, path):
    """Fields of a reply that the SDK's class for it lacks, at any depth."""
    if isinstance(obj, list):
        return {name for each in obj for name in unknown_fields(each, model, path)}
    if not isinstance(obj, dict):
        return set()
    if obj.get("object") == "list":
        return unknown_fields(obj["data"], model, path)
    if "object" in obj and isinstance(obj["object"], str):
        model = type(stripe.convert_to_stripe_object({"object": obj["object"]}))
    if model is None:
        return set()
    found = {f"{path}.{name}" for name in obj if name not in model.__annotations__}
    for name, value in obj.items():
        found |= unknown_fields(value, model._inner_class_types.get(name), f"{path}.{name}")
    return found


def test_replies_hold_only_fields_that_the_pinned_sdk_has(world):
    assert stripe.api_version == API_VERSION
    one_of_everything(world)
    for kind in KINDS:
        objects = world.box.objects(kind)
        assert objects, kind
        assert unknown_fields(objects, None, kind) == set()


def test_the_sandbox_imports_nothing_from_the_app():
    for path in (ROOT / "sandbox").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            names += [node.module] if isinstance(node, ast.ImportFrom) else []
            assert not {name.split(".")[0] for name in names} & {"app", "jobs"}, path


@pytest.mark.parametrize(
    ("form", "code", "param"),
    [
        ("nope=1", "parameter_unknown", "nope"),
        ("line_items[0][nope]=1", "parameter_unknown", "line_items[0][nope]"),
        ("api_key=x", "parameter_unknown", "api_key"),
        ("line_items[0][quantity]=one", None, "line_items[0][quantity]"),
        ("line_items=x", None, "line_items"),
        ("mode=rental", None, "mode"),
        ("allow_promotion_codes=yes", None, "allow_promotion_codes"),
        ("customer=", "parameter_invalid_empty", "customer"),
        ("automatic_tax[liability][type]=self", "parameter_missing", "automatic_tax[enabled]"),
        (
            "phone_number_collection[enabled]=true",
            "sandbox_not_modelled",
            "phone_number_collection",
        ),
        ("line_items[0][tax_rates][0]=x", "sandbox_not_modelled", "line_items.tax_rates"),
        ("mode=payment", "sandbox_not_modelled", "mode"),
    ],
)
def test_a_bad_parameter_is_refused_by_name(world, form, code, param):
    reply = raw(world, "POST", "checkout/sessions", data=form)
    error = reply.json()["error"]
    assert (reply.status_code, error.get("code"), error["param"]) == (400, code, param)


def test_forms_nest_as_any_client_writes_them():
    assert forms.parse("e[]=a&e[]=b&d%5B0%5D%5Bc%5D=x+y&z=") == {
        "e": {"0": "a", "1": "b"},
        "d": {"0": {"c": "x y"}},
        "z": "",
    }
    for bad in ("a=1&a[b]=2", "a[=1", "a" + "[b]" * 50 + "=1", "a=1&" * 3000):
        with pytest.raises(ApiError):
            forms.parse(bad)


def test_a_wrong_key_an_unknown_path_and_a_huge_body_are_refused(world):
    error = refusal(connect("sk_test_other", world.base).customers.list)
    assert isinstance(error, stripe.AuthenticationError)
    assert raw(world, "GET", "customers", auth=None).status_code == 401
    assert "Unrecognized" in raw(world, "GET", "payouts").text
    assert raw(world, "POST", "customers", headers={"Transfer-Encoding": "x"}).status_code == 411
    huge = requests.Request("POST", f"{world.base}/v1/customers").prepare()
    huge.headers["Content-Length"] = str(10**8)
    assert requests.Session().send(huge).status_code == 413


@pytest.mark.parametrize("header", [{"Host": "shop.invalid"}, {"Origin": "https://shop.invalid"}])
def test_other_sites_and_host_names_are_refused(world, header):
    assert raw(world, "GET", "customers", headers=header).status_code == 403


@pytest.mark.parametrize(
    "path", ["nope", "status", "latest_invoice.customer.discount.source.coupon"]
)
def test_a_bad_expansion_undoes_the_whole_request(world, path):
    subscription = world.buy()
    change = {"metadata": {"a": "b"}, "expand": [path]}
    assert refusal(world.api.subscriptions.update, subscription.id, change).param == "expand"
    assert "a" not in world.again(subscription).metadata


@pytest.mark.parametrize(
    "metadata", [{"k" * 41: "v"}, {"k": "v" * 501}, {str(n): "v" for n in range(51)}]
)
def test_metadata_has_limits(world, metadata):
    assert "etadata" in str(refusal(world.api.customers.create, {"metadata": metadata}))


def test_lists_filter_by_time_and_page_both_ways(world):
    made = []
    for _ in range(4):
        made += [world.customer(), world.customer()]
        world.wait(DAY)

    def ids(**query):
        return [customer.id for customer in world.api.customers.list(query)]

    assert ids(created={"gt": START, "lte": START + 2 * DAY}) == made[5:1:-1]
    assert ids(created=START) == [made[1], made[0]]
    assert ids(limit=2, starting_after=made[5]) == [made[4], made[3]]
    assert ids(limit=2, ending_before=made[2]) == [made[4], made[3]]
    assert refusal(world.api.customers.list, {"limit": 101}).param == "limit"


def test_later_pages_of_a_customers_cards_are_still_theirs(world):
    mine, other = world.customer(), world.customer()
    cards = [world.use_card(customer, "visa").id for customer in (mine, other, mine)]
    page = world.api.customers.payment_methods.list(mine, {"limit": 1})
    assert [card.id for card in page.auto_paging_iter()] == [cards[2], cards[0]]


def test_a_lookup_key_finds_one_price_and_moves_only_when_told_to(world):
    world.new_price(1000, lookup_key="monthly")
    assert refusal(lambda: world.new_price(1100, lookup_key="monthly")).param == "lookup_key"
    new = world.new_price(1100, lookup_key="monthly", transfer_lookup_key=True)
    assert [price.id for price in world.api.prices.list({"lookup_keys": ["monthly"]})] == [new]
    exclusive = {"tax_behavior": "exclusive"}
    assert refusal(world.api.prices.update, world.price, exclusive).param == "tax_behavior"


def test_requests_are_logged_with_their_parameters(world):
    world.customer(metadata={"a": "b"})
    [request] = world.box.requests
    assert request[:3] == ("POST", "/v1/customers", {"metadata": {"a": "b"}})


def guess(chance, hint, name, ids):
    """A value of the right type, which is often an id or a word that the account knows."""
    option = chance.choice(params._options(hint))
    if hasattr(option, "__required_keys__"):
        hints, required = params._fields(option)
        names = [key for key in hints if key in required or chance.random() < 2 / len(hints)]
        return {key: guess(chance, hints[key], key, ids) for key in names}
    if get_origin(option) is list:
        return {"0": guess(chance, get_args(option)[0], name, ids)}
    if get_origin(option) is dict:
        return {"eur": guess(chance, get_args(option)[1], name, ids)}
    if words := params._words((option,)):
        return chance.choice(words)
    if option is str:
        known = ids.get(name.removeprefix("default_"))
        return chance.choice(known or ["gbp", "x", "http://127.0.0.1/", "data.customer", "é\0"])
    if option is bool:
        return chance.choice(["true", "false"])
    return str(chance.choice([-1, 0, 1, 50, START + 40 * DAY, 10**10]))


@pytest.mark.parametrize(("switches", "seed"), [(Switches(), 0), (Switches.opposite(), 1)])
def test_no_well_typed_request_breaks_the_sandbox(world, seed):
    one_of_everything(world)
    chance, statuses = random.Random(seed), set()
    for _ in range(12):
        ids = {
            kind: [obj["id"] for obj in world.box.objects(kind)]
            for kind in KINDS
            if kind != "event"
        }
        for route in chance.sample(ROUTES, len(ROUTES)):
            kinds = [part[1:-1] if part[0] == "{" else None for part in route.parts]
            path = "/".join(
                part if kind is None else chance.choice(ids.get(kind) or ["x"])
                for part, kind in zip(route.parts, kinds, strict=True)
            )
            form = guess(chance, params.sdk_params(route.sdk_params), "", ids)
            form = {k: v for k, v in form.items() if any(m.startswith(k) for m in route.modelled)}
            try:
                call = routing.understand(route.method, f"/v1/{path}", form)
            except ApiError:
                continue
            with world.box.transaction() as tx:
                statuses.add(routing.run(tx, call).status)
        world.wait(chance.choice([1800, 3 * DAY, 20 * DAY]))
    assert {200, 400, 404} <= statuses <= {200, 400, 402, 404}


OTHER_PROCESS = """
import json, pathlib, sys
from sandbox import Sandbox
box = Sandbox(pathlib.Path(sys.argv[1]), lambda: int(sys.argv[2]))
sent = []
print(flush=True), input()
ran = box.run_due()
box.deliver_webhooks(lambda url, body, headers: sent.append(json.loads(body)["id"]) or 200)
print(json.dumps([ran, sent]))
"""


def test_processes_on_one_file_run_each_timer_and_send_each_event_once(tmp_path):
    world = World(Switches(), tmp_path / "state" / "stripe.db")
    with world.box.serve() as base:
        subscriptions = [world.open(base).buy() for _ in range(3)]
        world.listen("invoice.paid")
    world.now += 366 * DAY
    command = [sys.executable, "-c", OTHER_PROCESS, tmp_path / "state/stripe.db", str(world.now)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=ROOT, **pipes) as other:
        other.stdout.readline()
        print(file=other.stdin, flush=True)
        ran, sent = world.box.run_due(), [event["id"] for event in world.deliveries()]
        other_ran, other_sent = json.loads(other.stdout.read())
    assert ran + other_ran == 3 * 12 * 2
    assert len(sent + other_sent) == len(set(sent + other_sent)) == 3 * 12
    assert [len(world.invoices(subscription)) for subscription in subscriptions] == [13] * 3


def test_addresses_in_replies_are_those_of_the_server_that_answers(tmp_path):
    first, second = (World(Switches(), tmp_path / "stripe.db") for _ in range(2))
    with first.box.serve() as one, second.box.serve() as two:
        session = first.open(one).checkout()
        assert session.url.startswith(one)
        assert second.open(two).api.checkout.sessions.retrieve(session.id).url.startswith(two)
