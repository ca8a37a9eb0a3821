from io import BytesIO

import pytest
from sqlalchemy import func, select

from app.accounts.caller import Caller
from app.catalog.models import Revision
from app.core.database import db
from app.labels.render import render_label
from app.scans.lookup import answer_for_read
from app.scans.profiles import save_profile
from tests.support import program


@pytest.fixture
def allergic_to_milk(user):
    caller = Caller(user_id=user.id, confirmed=True)
    save_profile(caller, ["milk"], consent=True)
    return caller


def test_a_shops_own_barcode_leads_to_a_verdict_from_a_photo_that_stores_nothing(
    client, user, allergic_to_milk
):
    program("tesseract")
    client.sign_in(user)
    for path in ("/scan?barcode=2100000000005", "/products/2100000000005"):
        assert 'href="/label"' in client.get(path).text

    photo = BytesIO(render_label("Potatoes, butter, salt, black pepper.")), "label.jpg"
    page = client.submit("/label", {"photo": photo}).text

    assert '<mark class="avoid">butter' in page
    assert db.session.scalar(select(func.count(Revision.id))) == 0


@pytest.mark.parametrize(("confident", "verdict"), [(True, "clear"), (False, "unknown")])
def test_only_a_confident_read_can_be_clear(allergic_to_milk, confident, verdict):
    answer = answer_for_read("Potatoes, salt.", allergic_to_milk, confident=confident)
    assert answer.verdict == verdict
