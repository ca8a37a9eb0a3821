import pytest

from tests.referrals.support import Friend, new_card


@pytest.fixture
def sponsor(make_buyer):
    return make_buyer()


@pytest.fixture
def invite(world, make_user, sponsor):
    """Signs a friend up, who has not paid yet."""
    return lambda by=sponsor: Friend(world, make_user(), by)


@pytest.fixture
def refer(invite):
    """A friend who pays today, with a card of their own unless one is named."""

    def paying_friend(card=None, **options):
        friend = invite(**options)
        friend.subscribe(card or new_card())
        return friend

    return paying_friend


@pytest.fixture
def friend(refer):
    return refer()
