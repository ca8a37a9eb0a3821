"""`munchable run` and the commands beside it, used as an operator's script would use them."""

import os
import subprocess
import sys
import zipfile
from datetime import datetime, timedelta
from pathlib import Path

import pytest
import requests
import stripe

from app.labels.render import render_label
from app.local import demo, samples
from tests.local_mode import MUNCHABLE, LocalMode
from tests.support import ROOT, program


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    with LocalMode(tmp_path_factory.mktemp("local") / "home").running("--empty") as running:
        yield running


def session_for(local, email):
    session = requests.Session()
    session.headers["Authorization"] = "Bearer " + local.command("users", "add", email)[0]["token"]
    return session


def test_photos_become_a_discount_through_the_api_alone(local):
    program("tesseract")
    api, url = session_for(local, "api@example.com"), local.url
    for sample in samples.MISSING[:3]:
        barcode = {"barcode": sample.barcode}
        photo = {"photo": render_label(sample.label)}
        read = api.post(f"{url}/api/ocr", data=barcode, files=photo).json()
        saving = barcode | {"text": read["text"], "receipt": read["receipt"]}
        assert api.post(f"{url}/api/contributions", json=saving).json()["earned"] is True

    info = requests.get(f"{url}/sandbox/info").json()
    ninth = (datetime.fromisoformat(info["now"]).replace(day=1) + timedelta(days=32)).replace(day=9)
    local.move_clock(ninth.isoformat())
    checkout = api.post(f"{url}/api/checkout").json()["url"]
    requests.post(checkout, data={"card": "4242424242424242"}, allow_redirects=False)
    local.move_clock((ninth + timedelta(days=32)).isoformat())

    sdk = stripe.StripeClient(info["stripeKey"], base_addresses={"api": info["stripeBase"]}).v1
    customer = sdk.customers.list({"email": "api@example.com"}).data[0].id
    assert [i.amount_paid for i in sdk.invoices.list({"customer": customer})] == [1000, 940]
    (month,) = api.get(f"{url}/api/contributions").json()["history"]
    assert (month["percent"], month["creditPence"], month["status"]) == (6, 60, "applied")
    assert local.command("audit") == [{"ok": True, "problems": []}]


def test_it_takes_no_request_from_another_site_or_under_another_name(local):
    clock, to = f"{local.url}/sandbox/clock", {"to": "2020-01-01T00:00Z"}
    assert requests.post(clock, json=to).status_code == 200
    assert requests.post(clock, json=to, headers={"Origin": "http://other.test"}).status_code == 403
    assert requests.get(f"{local.url}/sandbox", headers={"Host": "other.test"}).status_code == 400


@pytest.mark.parametrize("to", ["soon", "9999-12-31T23:59:59-12:00", 5])
def test_a_time_that_the_clock_cannot_move_to_is_refused(local, to):
    assert requests.post(f"{local.url}/sandbox/clock", json={"to": to}).status_code == 422


@pytest.mark.parametrize(
    ("arguments", "variables", "cause"),
    [
        (["run"], {"STRIPE_SECRET_KEY": "sk_live_invented"}, "live Stripe key"),
        (["jobs", "run", "nothing"], {}, "No job is called nothing"),
        (["users", "add", "not an address"], {}, "not an e-mail address"),
        (["audit"], {"MUNCHABLE_SETTLEMENT_DAY": "40"}, "MUNCHABLE_SETTLEMENT_DAY"),
        (["frobnicate"], {}, "No such command"),
    ],
)
def test_a_failure_is_one_line_that_names_its_cause(local, arguments, variables, cause):
    port = ["--port", str(LocalMode(local.home).port)] if arguments == ["run"] else []
    done = subprocess.run(
        [MUNCHABLE, *arguments, *port], env=local.env | variables, capture_output=True, text=True
    )
    assert (done.returncode != 0, done.stdout, done.stderr.count("\n")) == (True, "", 1)
    assert cause in done.stderr


def test_a_wheel_runs_outside_the_checkout_with_its_pages_files_and_demo(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    installed = LocalMode(tmp_path / "home", PYTHONPATH=str(tmp_path / "site"))
    where = [
        sys.executable,
        "-c",
        "import app, migrations; print(app.__file__, migrations.__file__)",
    ]
    found = subprocess.check_output(where, env=installed.env, cwd=tmp_path).split()
    assert all(Path(os.fsdecode(path)).is_relative_to(tmp_path) for path in found)

    with installed.running():
        for path in ("/", "/static/site.css", f"/products/{samples.KNOWN[0].barcode}", "/sandbox"):
            assert requests.get(installed.url + path).status_code == 200
    assert demo.EMAIL in installed.log.read_text()


def test_a_restart_keeps_the_clock_the_tokens_and_the_links_to_stripe(tmp_path):
    local = LocalMode(tmp_path / "home")
    with local.running("--empty"):
        api = session_for(local, "again@example.com")
        before = requests.get(f"{local.url}/sandbox/info").json()
        tomorrow = datetime.fromisoformat(before["now"]) + timedelta(days=1)
        local.move_clock(tomorrow.isoformat())
        checkout = api.post(f"{local.url}/api/checkout").json()["url"]
    with local.running("--empty"):
        after = requests.get(f"{local.url}/sandbox/info").json()
        assert after["stripeBase"] == before["stripeBase"]
        assert datetime.fromisoformat(after["now"]) > tomorrow
        requests.post(checkout, data={"card": "4242424242424242"}, allow_redirects=False)
        assert api.post(f"{local.url}/api/checkout").json()["error"] == "already_subscribed"
