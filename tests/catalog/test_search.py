import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from app.catalog import fulltext, reports
from app.catalog.search import CANDIDATES, search, similar
from app.core.database import db
from tests.catalog.support import RICE, barcode, json_lines, load, read

SHELF = [
    ("Dark chocolate digestives", "Alder's"),
    ("Crème fraîche d'Isigny", "Sœur Anne"),
    ("Chocolate", "Fieldfare"),
    ("Milk chocolate digestives 300g", "Fieldfare"),
    ("Plain digestives", "Straße"),
    ("Oat milk", "Alder's"),
]


def stock(products):
    load(
        json_lines(
            *(
                {"code": barcode(n), "ingredients_text": RICE, "product_name": name, "brands": by}
                for n, (name, by) in enumerate(products)
            )
        )
    )


def places(hits):
    return [SHELF.index((hit.name, hit.brand)) for hit in hits]


@pytest.mark.both_databases
def test_the_start_of_any_word_finds_a_product_whatever_its_case_and_accents(app):
    stock(SHELF)
    assert places(search("chocolate")) == [2, 0, 3]
    assert places(search("dig CHOC field")) == [3]
    assert places(search("dark c")) == [0]
    for typed in ("creme fraiche", "CRÈME", "cre\u0300me", "isigny", "soeur"):
        assert places(search(typed)) == [1]
    assert places(search("alders")) == places(search("Alder’s")) == [5, 0]
    assert places(search("strasse")) == [4]
    assert search("late") == search("") == search("oat OR dark") == search("oat NOT milk") == []


@pytest.mark.both_databases
def test_whatever_is_typed_is_only_ever_words(app):
    stock(SHELF)

    @settings(max_examples=40, suppress_health_check=list(HealthCheck))
    @given(st.text(), st.text("\"'*:&|!()^-+\\%_{}<> "))
    def check(anything, operators):
        assert len(search(anything)) <= len(SHELF)
        assert places(search(f"{operators}oat {operators}")) == [5]

    check()


@pytest.mark.both_databases
def test_only_products_that_we_can_answer_for_are_offered(account):
    read(account(), code="96385074", name="Rice cakes", confidence=0.4)
    assert search("rice") == []
    read(account(), code="96385074", brand="Fieldfare")
    assert search("rice field") == [("96385074", "Rice cakes", "Fieldfare")]
    for _ in range(2):
        reports.report("96385074", account(), "Wrong")
    assert search("rice") == []


def test_a_whole_word_is_found_behind_any_number_of_longer_ones(app):
    stock([("Teacakes", "")] * 3 * CANDIDATES + [("Tea", "")])
    assert search("tea", 5)[0].name == "Tea"
    assert len(fulltext.matches(db.session.connection(), [], ["tea"], CANDIDATES)) == CANDIDATES


def test_a_long_prefix_finds_every_word_that_it_begins_however_many_there_are(app):
    many = fulltext.MAX_COMPLETIONS + 5
    stock([(f"choco{n:02}", "") for n in range(many)] + [("choco", ""), ("chocp", "")])
    assert len(search("choco", CANDIDATES)) == many + 1
    assert len(search("choco1", CANDIDATES)) == 10
    assert search("choco9") == []


def test_similar_products_share_a_name_and_not_just_a_brand(app):
    stock(SHELF)
    assert places(similar(barcode(0))) == [3, 4, 2]
    assert similar(barcode(1)) == similar(barcode(99)) == []
