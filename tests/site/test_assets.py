import gzip
import json
import re
from io import BytesIO

import pytest
from flask import url_for
from PIL import Image

from app.site.assets import FOLDER, assets, static_url
from tests.support import ROOT


def test_a_versioned_file_is_compressed_and_kept_for_a_year(client):
    response = client.get(static_url("site.css"), headers={"Accept-Encoding": "br, gzip"})
    assert gzip.decompress(response.data) == (FOLDER / "site.css").read_bytes()
    assert response.headers["Cache-Control"] == "public, max-age=31536000, immutable"
    assert response.headers["Vary"] == "Accept-Encoding"
    assert "Set-Cookie" not in response.headers


def test_a_client_that_cannot_unzip_gets_the_plain_file(client):
    response = client.get(static_url("site.js"), headers={"Accept-Encoding": "gzip;q=0"})
    assert response.data == (FOLDER / "site.js").read_bytes()
    assert response.mimetype == "text/javascript"


@pytest.mark.parametrize("query", ["", "?v=from-another-release"])
def test_a_file_under_any_other_address_is_checked_each_time(client, query):
    first = client.get(f"/static/site.css{query}")
    again = client.get(f"/static/site.css{query}", headers={"If-None-Match": first.headers["ETag"]})
    assert (first.headers["Cache-Control"], again.status_code) == ("no-cache", 304)


@pytest.mark.parametrize("name", ["nothing.css", "icons", "../factory.py"])
def test_only_static_files_are_served(client, name):
    assert client.get(f"/static/{name}").status_code == 404


def test_url_for_gives_the_versioned_address(app):
    with app.test_request_context():
        assert url_for("static", filename="site.css") == static_url("site.css")


def test_the_stylesheet_names_the_current_version_of_its_font():
    font = static_url("fonts/young-serif.woff2").removeprefix("/static/")
    assert f'url("{font}")' in assets()["site.css"].content.decode()


def test_every_icon_that_a_template_names_is_drawn():
    drawn = set(re.findall(r'id="(\w+)"', assets()["icons.svg"].content.decode()))
    templates = "".join(path.read_text() for path in ROOT.glob("app/templates/**/*.html"))
    assert set() < set(re.findall(r'icon\("([\w-]+)"\)', templates)) <= drawn


def test_the_manifest_names_icons_of_their_real_sizes_and_a_page_to_start_at(client):
    manifest = json.loads(client.get("/manifest.webmanifest").data)
    for icon in manifest["icons"]:
        width, height = Image.open(BytesIO(client.get(icon["src"]).data)).size
        assert icon["sizes"] == f"{width}x{height}"
    assert client.get(manifest["start_url"]).status_code == 200


def test_the_offline_page_is_the_same_for_everyone(app, client, user):
    assert client.sign_in(user).get("/offline").text == app.test_client().get("/offline").text
