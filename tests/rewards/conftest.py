import pytest

from app.rewards.audit import audit_problems
from sandbox.faults import Faults


@pytest.fixture
def the_audit_passes_afterwards(world):
    yield
    world.stripe.faults = Faults()
    assert audit_problems() == []


@pytest.fixture
def subscriber(buyer):
    buyer.subscribe()
    return buyer
