"""Who a scan is checked for. Whoever is stored is checked, whether or not Premium has lapsed."""

from dataclasses import dataclass

from sqlalchemy import bindparam, select

from app.accounts.caller import Caller, current_caller
from app.billing.plan import is_premium
from app.core.database import db
from app.diet.conditions import Condition, Fodmap
from app.diet.verdicts import Needs
from app.scans.models import OWN, Profile

_profiles = Profile.__table__
# Built once and without the ORM: one of these runs on every scan.
_PEOPLE = select(
    *_profiles.c["id", "name", "conditions", "avoid", "tolerated", "keeps_history"]
).order_by(_profiles.c.name)
_OF_USER = _PEOPLE.where(_profiles.c.user_id == bindparam("id"))
_OF_DEVICE = _PEOPLE.where(_profiles.c.device_id == bindparam("id"))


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
    query = _OF_DEVICE if caller.user_id is None else _OF_USER
    rows = db.session.connection().execute(query, {"id": caller.user_id or caller.device_id}).all()
    premium = caller.user_id is not None and is_premium(caller.user_id)
    if not rows:
        return Household(premium=premium)
    people = tuple(Person(row[0], row[1], _needs(*row[2:5])) for row in rows)
    return Household(people, premium, keeps_history=rows[0][5])


def _needs(conditions: list[str], avoid: list[str], tolerated: list[str]) -> Needs:
    return Needs(tuple(map(Condition, conditions)), tuple(avoid), frozenset(map(Fodmap, tolerated)))
