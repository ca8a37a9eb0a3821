"""The answer to a scan. It is worked out afresh each time, so it is never stale."""

from collections.abc import Iterable
from dataclasses import dataclass

from app.accounts.caller import Caller
from app.catalog.barcodes import canonical
from app.catalog.listing import Listing, listing, listings
from app.diet.conditions import Condition
from app.diet.verdicts import (
    Assessment,
    Doubt,
    Evidence,
    Finding,
    Needs,
    Verdict,
    assess,
    assess_each,
    worst,
)
from app.scans import history
from app.scans.people import Household, Person, household_of

NO_EVIDENCE = Evidence("")


@dataclass(frozen=True, slots=True)
class Check:
    person: Person
    assessment: Assessment


@dataclass(frozen=True, slots=True)
class Answer:
    barcode: str
    product: Listing | None
    doubts: frozenset[Doubt]
    household: Household
    # One for each person in the household, the caller first.
    checks: tuple[Check, ...]

    @property
    def verdict(self) -> Verdict | None:
        """The worst for anyone, or None if there was nothing to check for."""
        verdicts = [check.assessment.verdict for check in self.checks if check.assessment.verdict]
        return worst(verdicts) if verdicts else None

    @property
    def findings(self) -> list[Finding]:
        return [finding for check in self.checks for finding in check.assessment.findings]


def scan(typed: str, symbology: str | None, caller: Caller) -> Answer:
    """Answer for a barcode as it was scanned or typed, and add it to a Premium history."""
    answer = answer_for(canonical(typed, symbology), caller)
    history.record(answer.household, answer.barcode)
    return answer


def answer_for(barcode: str, caller: Caller) -> Answer:
    return decide(barcode, listing(barcode, caller), household_of(caller))


def answers_for(barcodes: Iterable[str], caller: Caller) -> list[Answer]:
    """The same for many products, in their order and in two queries."""
    wanted = list(barcodes)
    household, products = household_of(caller), listings(wanted, caller)
    return [decide(barcode, products.get(barcode), household) for barcode in wanted]


def answer_for_read(text: str, caller: Caller, *, confident: bool) -> Answer:
    """For a label with no barcode, such as one that the caller has just photographed."""
    evidence = Evidence(text, doubts=frozenset(() if confident else [Doubt.LOW_CONFIDENCE]))
    return _answer("", None, evidence, household_of(caller))


def warm_up() -> None:
    """Load the vocabulary and its index of misreads, so that no shopper waits for them."""
    assess(Evidence("Wheat flour, sunfIower oil, qzxvk."), Needs(tuple(Condition)))


def decide(barcode: str, product: Listing | None, household: Household) -> Answer:
    return _answer(barcode, product, _evidence(product) if product else NO_EVIDENCE, household)


def _answer(
    barcode: str, product: Listing | None, evidence: Evidence, household: Household
) -> Answer:
    assessments = assess_each(evidence, (person.needs for person in household.people))
    checks = tuple(map(Check, household.people, assessments))
    return Answer(barcode, product, evidence.doubts, household, checks)


def _evidence(product: Listing) -> Evidence:
    doubts = (
        (Doubt.LOW_CONFIDENCE, product.low_confidence),
        (Doubt.REPORTED, product.reported),
        (Doubt.UNCONFIRMED, product.unconfirmed),
    )
    return Evidence(
        product.text,
        product.other_texts,
        product.allergen_tags,
        product.trace_tags,
        frozenset(doubt for doubt, holds in doubts if holds),
    )
