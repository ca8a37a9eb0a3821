import pytest

from app.contributions.audit import audit_problems


@pytest.fixture
def the_audit_agrees_afterwards(app):
    yield
    assert audit_problems() == []
