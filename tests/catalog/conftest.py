import pytest

from app.accounts.caller import Caller


@pytest.fixture
def account(make_user):
    """Makes callers who have an account."""
    return lambda: Caller(user_id=make_user().id, confirmed=True)
