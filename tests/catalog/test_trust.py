from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.accounts.users import get_user
from app.catalog import reports, trust
from app.catalog.listing import listings
from app.catalog.models import Source, State
from app.catalog.revisions import has_servable, history
from app.core import clock
from tests.catalog.support import (
    BARCODE,
    MAIZE,
    RICE,
    RICE_MISREAD,
    VISITOR,
    WHEAT,
    barcode,
    device,
    imported,
    read,
    seen_by,
)


@pytest.mark.both_databases
def test_a_read_is_confirmed_for_its_author_and_for_others_once_a_second_account_agrees(account):
    author = account()
    assert read(author).kind == "new"
    assert not seen_by(author).unconfirmed
    assert seen_by().unconfirmed
    assert read(account(), RICE_MISREAD).kind == "confirmation"
    assert not seen_by().unconfirmed
    assert (seen_by().text, seen_by().other_texts) == (RICE, (RICE_MISREAD,))
    assert listings([BARCODE, barcode(7)], VISITOR) == {BARCODE: seen_by()}


def test_devices_blurry_reads_and_the_author_again_confirm_nothing(account):
    author, phone = account(), device()
    read(author)
    read(author, RICE_MISREAD)
    read(phone)
    read(device())
    read(account(), confidence=0.4)
    assert seen_by().unconfirmed
    assert not seen_by(phone).unconfirmed


def test_a_second_read_counts_while_its_user_is_confirmed_and_not_suspended(account):
    read(account())
    second = account()
    read(second)
    user = get_user(second.user_id)
    for confirmed_at, active in [(None, True), (clock.now(), False), (clock.now(), True)]:
        user.confirmed_at, user.active = confirmed_at, active
        assert has_servable(BARCODE)
        assert seen_by().unconfirmed == (not (confirmed_at and active))


def test_a_blurry_read_is_shown_in_doubt_until_a_sharp_one_improves_on_it(account):
    author = account()
    read(author, confidence=0.4)
    assert seen_by(author).low_confidence
    assert not has_servable(BARCODE)
    assert read(author).kind == "improvement"
    assert has_servable(BARCODE)
    assert read(account(), WHEAT, confidence=0.4).kind == "repeat"
    assert not seen_by().low_confidence
    assert seen_by().other_texts == (WHEAT,)


def test_saving_the_same_text_again_stores_nothing_but_a_letter_s_difference_is_kept(account):
    author = account()
    first, again = read(author), read(author)
    assert (again.kind, again.revision) == ("repeat", first.revision)
    malted = RICE.replace("salt", "malt")
    assert read(author, malted).kind == "repeat"
    assert [revision.text for revision in history(BARCODE)] == [malted, RICE]


def test_a_correction_is_shown_to_its_author_and_to_others_once_it_is_confirmed(account):
    imported(WHEAT, allergens_tags=["en:gluten"])
    stranger = account()
    assert read(stranger, RICE).kind == "correction"
    assert (seen_by().text, seen_by().other_texts) == (WHEAT, (RICE,))
    assert (seen_by(stranger).text, seen_by(stranger).other_texts) == (RICE, (WHEAT,))
    read(account(), RICE)
    now = seen_by()
    assert (now.text, now.other_texts, now.unconfirmed) == (RICE, (WHEAT,), False)
    assert (now.allergen_tags, now.source, now.uses_import) == (
        ("en:gluten",),
        "contribution",
        True,
    )


def test_an_author_may_replace_their_own_list_only_until_it_is_confirmed(account):
    author = account()
    read(author, WHEAT)
    read(author, MAIZE)
    assert seen_by().text == MAIZE
    read(account(), MAIZE)
    read(author, RICE)
    assert seen_by().text == MAIZE


def test_one_stranger_cannot_bring_back_an_old_recipe(account):
    imported(RICE)
    imported(MAIZE)
    read(account(), RICE)
    assert seen_by().text == MAIZE


def test_a_sharper_read_of_the_same_list_is_shown_but_never_over_an_import(account):
    read(account(), RICE_MISREAD, confidence=0.85)
    read(account(), RICE, confidence=0.95)
    assert seen_by().text == RICE
    imported(RICE, code=barcode(2))
    reader = account()
    read(reader, RICE_MISREAD, code=barcode(2), confidence=0.99)
    assert listings([barcode(2)], reader)[barcode(2)].text == RICE


def test_an_import_confirms_a_contribution_only_by_agreeing(account):
    read(account())
    imported(WHEAT)
    assert (seen_by().text, seen_by().unconfirmed) == (RICE, True)
    imported(RICE.upper())
    assert (seen_by().text, seen_by().unconfirmed) == (RICE, False)


def test_an_operator_s_word_confirms_a_correction(account):
    imported(WHEAT)
    reports.vouch(read(device()).revision.id)
    assert (seen_by().text, seen_by().unconfirmed) == (RICE, False)


def test_a_typed_name_fills_a_blank_and_overwrites_nothing(account):
    read(account(), name="  Rice\u202e \n cakes ")
    read(account(), name="Something rude", brand="Fieldfare")
    assert (seen_by().name, seen_by().brand) == ("Rice cakes", "Fieldfare")


def entry(number, text, author, confidence=0.9, state=State.IN_SERVICE, reported=False):
    return trust.Entry(
        id=number,
        text=text,
        source=Source.CONTRIBUTION if author else Source.IMPORT,
        kind=None,
        confidence=confidence,
        confident=confidence >= 0.8,
        state=state,
        created_at=datetime(2027, 1, 1, tzinfo=UTC),
        allergen_tags=(),
        trace_tags=(),
        vouched=False,
        reported=reported,
        author=author,
        by_account=bool(author) and author.startswith("user"),
    )


texts = st.sampled_from([RICE, RICE_MISREAD, WHEAT, MAIZE])
confidences = st.sampled_from([0.4, 0.85, 0.99])
one_person = st.lists(
    st.tuples(texts, st.sampled_from(["user:9", "device:1", "device:2"]), confidences), max_size=6
)


@given(st.sampled_from([[None], ["user:1", "user:2"]]), one_person)
def test_one_account_with_any_number_of_devices_cannot_replace_a_confirmed_list(authors, reads):
    rows = [(RICE, author) for author in authors] + reads
    entries = [entry(number, *row) for number, row in enumerate(rows)]
    assert trust.choose(entries, None).text == RICE


@given(one_person.filter(bool))
def test_nor_can_it_confirm_a_list_of_its_own(reads):
    entries = [entry(number, *row) for number, row in enumerate(reads)]
    assert not trust.is_confirmed(trust.choose(entries, None), entries, None)


@given(st.sampled_from([State.IN_SERVICE, State.OUT_OF_SERVICE]), one_person)
def test_nor_can_it_get_round_a_report(state, reads):
    entries = [entry(0, RICE, "user:9", state=state, reported=True)]
    entries += [entry(number, *row) for number, row in enumerate(reads, 1)]
    assert trust.is_reported(trust.choose(entries, None), entries, None)
