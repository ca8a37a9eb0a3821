import pytest

from app.referrals import repair, validation
from app.rewards import apply
from jobs import schedule, status
from tests.referrals.support import Friend, new_card


@pytest.fixture(autouse=True)
def scheduled(monkeypatch):
    """The names of the jobs that run as time passes. The rest would triple these tests' cost."""
    names = {apply.JOB, validation.JOB, repair.JOB}
    monkeypatch.setattr(
        status, "all_jobs", lambda: [job for job in schedule.all_jobs() if job.name in names]
    )
    return names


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
