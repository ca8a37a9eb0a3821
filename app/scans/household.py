"""Changing a household: who is in it, what each person avoids, and the FODMAPs they tolerate."""

import re
import unicodedata
from collections.abc import Iterable

from sqlalchemy import select

from app.accounts.caller import Caller
from app.accounts.users import lock_living
from app.core.database import db
from app.core.errors import Refusal
from app.core.settings import settings
from app.diet.conditions import Fodmap
from app.scans import profiles
from app.scans.models import OWN, Profile
from app.scans.people import Household, household_of
from app.scans.premium import require_premium, require_room_to_add

MAX_NAME_LENGTH = 40
MAX_FOOD_LENGTH = 60
BETWEEN_FOODS = re.compile(r"[,;\t\r\n]")


def add_person(user_id: int, name: str, conditions: Iterable[str], consent: bool) -> None:
    household = _locked(user_id)
    require_room_to_add(household)
    profiles.require_consent(consent)
    if len(household.people) >= (most := settings().household_size):
        raise Refusal("household_full", f"A household holds {most} people, counting you.")
    name = _free_name(name, household)
    db.session.add(Profile(user_id=user_id, name=name, conditions=profiles.picked(conditions)))
    db.session.commit()


def change_person(user_id: int, person_id: int, name: str, conditions: Iterable[str]) -> None:
    """This outlasts Premium: someone who is still checked must be checked for the right things."""
    household = _locked(user_id)
    profile = member(user_id, person_id)
    profile.name = _free_name(name, household, person_id)
    profile.conditions = list(profiles.picked(conditions))
    db.session.commit()


def remove_person(user_id: int, person_id: int) -> None:
    _locked(user_id)
    db.session.delete(member(user_id, person_id))
    db.session.commit()


def member(user_id: int, person_id: int) -> Profile:
    """Someone in this user's household, other than the user."""
    profile = _profile(user_id, person_id)
    if profile.name == OWN:
        raise _nobody()
    return profile


def avoid(user_id: int, person_id: int, typed: str) -> None:
    """Add foods, typed with commas or line breaks between them."""
    require_premium(_locked(user_id))
    profile = _profile(user_id, person_id)
    foods = list(dict.fromkeys([*profile.avoid, *parse_foods(typed)]))
    if len(foods) > (most := settings().avoid_list_size):
        raise Refusal("avoid_list_full", f"An avoid list holds {most} foods. Nothing was added.")
    profile.avoid = foods
    db.session.commit()


def stop_avoiding(user_id: int, person_id: int, food: str) -> None:
    _locked(user_id)
    profile = _profile(user_id, person_id)
    profile.avoid = [other for other in profile.avoid if other != food]
    db.session.commit()


def tolerate(user_id: int, person_id: int, groups: Iterable[str]) -> None:
    """Set the groups that someone tolerates. Taking one away needs no Premium."""
    household, chosen = _locked(user_id), set(groups)
    profile = _profile(user_id, person_id)
    if not chosen <= set(Fodmap):
        raise Refusal("unknown_fodmap", f"The FODMAP groups are: {', '.join(Fodmap)}.")
    if not chosen <= set(profile.tolerated):
        require_premium(household)
    profile.tolerated = sorted(chosen)
    db.session.commit()


def parse_foods(typed: str) -> list[str]:
    parts = (_tidy(part).strip(" .-*•\"'“”").lower() for part in BETWEEN_FOODS.split(typed))
    foods = [part for part in parts if part]
    if not foods:
        raise Refusal("invalid_food", "Type a food or an additive, such as coconut or E621.")
    for food in foods:
        if len(food) > MAX_FOOD_LENGTH:
            message = f"A food can be {MAX_FOOD_LENGTH} characters long. Put commas between foods."
            raise Refusal("invalid_food", message)
        if not any(map(str.isalpha, food)):
            message = f"“{food}” is not a food. Give an additive with its E, as in E621."
            raise Refusal("invalid_food", message)
    return foods


def _locked(user_id: int) -> Household:
    lock_living(user_id)
    return household_of(Caller(user_id=user_id))


def _profile(user_id: int, person_id: int) -> Profile:
    query = select(Profile).where(Profile.user_id == user_id, Profile.id == person_id)
    if profile := db.session.scalar(query):
        return profile
    raise _nobody()


def _free_name(typed: str, household: Household, person_id: int | None = None) -> str:
    name = _tidy(typed)
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise Refusal("invalid_name", f"Give a name of up to {MAX_NAME_LENGTH} characters.")
    # Verdicts call the user "you".
    taken = {(one.name or "you").casefold() for one in household.people if one.id != person_id}
    if name.casefold() in taken:
        raise Refusal("name_taken", f"Someone in your household is already called {name}.", 409)
    return name


def _tidy(typed: str) -> str:
    spaced = " ".join(unicodedata.normalize("NFC", typed).split())
    return "".join(filter(str.isprintable, spaced)).strip()


def _nobody() -> Refusal:
    return Refusal("not_found", "That person is not in your household.", 404)
