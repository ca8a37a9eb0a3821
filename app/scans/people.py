"""Who a scan is checked for. Whoever is stored is checked, whether or not Premium has lapsed."""

from dataclasses import dataclass

from sqlalchemy import bindparam, exists, select

from app.accounts.caller import Caller, current_caller
from app.billing.models import Subscription
from app.billing.plan import is_premium
from app.core.prepared import Prepared
from app.diet.conditions import Condition, Fodmap
from app.diet.verdicts import Needs
from app.scans.models import OWN, Profile, SavedProduct

_PEOPLE = select(
    Profile.id,
    Profile.name,
    Profile.conditions,
    Profile.avoid,
    Profile.tolerated,
    Profile.keeps_history,
    # Both are false for most people, which spares their scans two queries.
    exists().where(SavedProduct.profile_id == Profile.id),
    exists().where(Subscription.user_id == Profile.user_id),
).order_by(Profile.name)
_OF_USER = Prepared(_PEOPLE.where(Profile.user_id == bindparam("id")))
_OF_DEVICE = Prepared(_PEOPLE.where(Profile.device_id == bindparam("id")))


@dataclass(frozen=True, slots=True)
class Person:
    id: int | None
    name: str
    needs: Needs

    @property
    def is_caller(self) -> bool:
        return self.name == OWN


@dataclass(frozen=True, slots=True)
class Household:
    # The caller comes first, and has no id until they consent to a profile.
    people: tuple[Person, ...] = (Person(None, OWN, Needs(())),)
    premium: bool = False
    keeps_history: bool = False
    has_saved: bool = False

    @property
    def profile_id(self) -> int | None:
        return self.people[0].id

    @property
    def can_add(self) -> bool:
        return self.premium and self.profile_id is not None


def current_household() -> Household:
    return household_of(current_caller())


def household_of(caller: Caller) -> Household:
    if not caller.known:
        return Household()
    user_id = caller.user_id
    rows = _OF_USER.rows(id=user_id) if user_id else _OF_DEVICE.rows(id=caller.device_id)
    if not rows:
        return Household(premium=user_id is not None and is_premium(user_id))
    keeps_history, has_saved, has_ever_subscribed = rows[0][5:]
    premium = user_id is not None and has_ever_subscribed and is_premium(user_id)
    return Household(tuple(_person(*row[:5]) for row in rows), premium, keeps_history, has_saved)


def _person(
    profile_id: int, name: str, conditions: list[str], avoid: list[str], tolerated: list[str]
) -> Person:
    needs = Needs(
        tuple(map(Condition, conditions)), tuple(avoid), frozenset(map(Fodmap, tolerated))
    )
    return Person(profile_id, name, needs)
