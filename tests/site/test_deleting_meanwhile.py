"""A request that was let in just before its user was erased."""

from contextlib import suppress
from functools import partial

import pytest

from app.catalog import reports
from app.core.database import db
from app.core.errors import Refusal
from app.scans import profiles
from app.site import everything
from tests.contributions.support import at_once, caller_of, contribute

WRITES = {
    "a read": lambda caller, barcode: contribute(caller),
    "a report": lambda caller, barcode: reports.report(barcode, caller, "It made me ill."),
    "a profile": lambda caller, barcode: profiles.save_profile(caller, ["ibs"], consent=True),
}


def held_on(user_id):
    held = everything.export(user_id)
    return [*held["catalog"].values(), *held["scans"].values(), held["contributions"]["saved"]]


@pytest.mark.parametrize("write", WRITES)
def test_nothing_is_stored_for_a_user_who_has_just_been_erased(user, make_user, write):
    caller, barcode = caller_of(user), contribute(make_user()).barcode
    everything.erase(user.id)
    with pytest.raises(Refusal, match="deleted"):
        WRITES[write](caller, barcode)
    assert not any(held_on(user.id))


@pytest.mark.both_databases
def test_writes_that_race_a_deletion_leave_nothing_behind(user, make_user):
    caller, barcode = caller_of(user), contribute(make_user()).barcode

    def attempt(write):
        with suppress(Refusal):
            write(caller, barcode)
            db.session.commit()

    racing = (partial(attempt, write) for write in WRITES.values())
    at_once(partial(everything.erase, user.id), *racing)
    assert not any(held_on(user.id))
