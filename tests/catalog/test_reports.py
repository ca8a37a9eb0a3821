from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from app.catalog import reports
from app.catalog.corrections import open_corrections
from app.catalog.revisions import has_servable
from app.catalog.signals import back_in_service
from app.core.database import db
from app.core.errors import Refusal
from tests.catalog.support import (
    BARCODE,
    MAIZE,
    RICE,
    RICE_MISREAD,
    WHEAT,
    device,
    imported,
    read,
    seen_by,
)


def report(*callers, revision_id=None):
    for caller in callers:
        reports.report(BARCODE, caller, "Not this pack", revision_id)
        db.session.commit()


def test_it_takes_two_accounts_besides_the_author_to_take_a_revision_out_of_service(account):
    author, first = account(), account()
    read(author)
    report(device())
    assert seen_by(author).reported
    report(device(), author, first, first)
    assert has_servable(BARCODE)
    report(account())
    assert not has_servable(BARCODE)
    assert (seen_by().text, seen_by().reported) == (RICE, True)
    [waiting] = reports.open_reports()
    assert (waiting.product.barcode, len(waiting.reports)) == (BARCODE, 5)


@pytest.mark.both_databases
def test_two_reports_at_once_both_count(app, account):
    imported()
    together = Barrier(2)

    def send(caller):
        with app.app_context():
            together.wait()
            report(caller)

    with ThreadPoolExecutor() as pool:
        list(pool.map(send, [account(), account()]))
    assert not has_servable(BARCODE)
    assert len(reports.open_reports()[0].reports) == 2


def test_dismissing_puts_a_revision_back_once_and_starts_the_count_again(account):
    revision = read(account()).revision
    report(account(), account())
    restored = []
    with back_in_service.connected_to(lambda revision_id: restored.append(revision_id)):
        reports.dismiss(revision.id)
        reports.dismiss(revision.id)
    assert restored == [revision.id]
    assert not seen_by().reported
    assert reports.open_reports() == []
    report(account())
    assert has_servable(BARCODE)


def test_only_retiring_takes_away_a_text_and_its_tags(account):
    imported(WHEAT, allergens_tags=["en:gluten"], traces_tags=["en:nuts"])
    wrong = seen_by().revision_id
    report(account(), account())
    read(account())
    assert (seen_by().text, seen_by().other_texts) == (RICE, (WHEAT,))
    assert seen_by().trace_tags == ("en:nuts",)
    reports.retire(wrong)
    reports.dismiss(wrong)
    imported(WHEAT, allergens_tags=["en:gluten"], traces_tags=["en:nuts"])
    assert seen_by().other_texts == seen_by().allergen_tags == seen_by().trace_tags == ()
    assert not seen_by().reported


def test_nothing_that_the_author_saves_next_gets_round_a_report(account):
    author = account()
    read(author)
    report(account(), account())
    for text in (RICE, RICE_MISREAD, MAIZE):
        read(author, text)
        assert seen_by().reported
        assert seen_by(author).reported


def test_another_list_that_two_other_accounts_agree_on_leaves_the_report_behind(account):
    read(account())
    report(device())
    read(account(), MAIZE)
    assert seen_by().reported
    read(account(), MAIZE)
    assert (seen_by().text, seen_by().reported) == (MAIZE, False)


def test_reporting_a_stranger_s_read_casts_no_doubt_on_the_confirmed_list(account):
    imported()
    report(device(), revision_id=read(account(), MAIZE).revision.id)
    assert not seen_by().reported


def test_a_report_from_someone_who_has_corrected_the_list_reaches_the_list_they_corrected(account):
    first = read(account()).revision
    corrector = account()
    read(corrector, WHEAT)
    report(corrector, account())
    assert first.state == "out_of_service"
    assert seen_by(corrector).reported


def test_reports_gather_on_the_first_read_of_a_list(account):
    first = read(account(), RICE_MISREAD, confidence=0.85).revision
    read(account(), RICE, confidence=0.95)
    report(account(), account())
    assert first.state == "out_of_service"
    assert seen_by().reported


def test_a_copy_of_a_retired_list_waits_for_an_operator(account):
    first, copy = read(account()).revision, read(account()).revision
    reports.retire(first.id)
    assert seen_by().reported
    reports.retire(copy.id)
    assert seen_by() is None
    later = read(account(), RICE_MISREAD).revision
    assert seen_by().reported
    assert [waiting.revision for waiting in reports.open_reports()] == [later]
    reports.vouch(later.id)
    assert not seen_by().reported


def test_reading_a_pack_again_shows_its_triggers_even_if_your_first_read_was_retired(account):
    shopper = account()
    old = read(shopper, WHEAT).revision
    reports.vouch(read(account(), MAIZE).revision.id)
    reports.retire(old.id)
    assert read(shopper, WHEAT).kind == "repeat"
    assert (seen_by(shopper).text, seen_by(shopper).reported) == (WHEAT, True)
    assert seen_by().other_texts == (WHEAT,)


def test_nobody_can_vouch_for_a_blurry_read(account):
    with pytest.raises(Refusal, match="blurry"):
        reports.vouch(read(account(), confidence=0.4).revision.id)


def test_a_correction_waits_beside_the_list_on_show_until_it_is_decided(account):
    imported("Rice, salt, sugar")
    correction = read(account(), "Rice, salt, MILK").revision
    [waiting] = open_corrections()
    assert (waiting.product.barcode, waiting.read.id) == (BARCODE, correction.id)
    assert (waiting.added, waiting.dropped) == (["milk"], ["sugar"])
    reports.vouch(correction.id)
    assert open_corrections() == []
