"""A caller's own health profile: kept only with consent, and erased when that is withdrawn."""

from collections.abc import Iterable

from sqlalchemy import ColumnElement, delete, select

from app.accounts.caller import Caller
from app.accounts.users import lock_living
from app.core.database import db, insert
from app.core.errors import Refusal
from app.diet.conditions import Condition, parse_conditions
from app.scans.models import OWN, Profile

# The picker sends this when no script has ticked peanuts along with tree nuts.
PEANUTS_WITH_NUTS = "peanuts-with-nuts"


def own_profile(caller: Caller) -> Profile | None:
    if not caller.known:
        return None
    return db.session.scalar(select(Profile).where(owned_by(caller), Profile.name == OWN))


def own_conditions(caller: Caller) -> tuple[Condition, ...]:
    profile = own_profile(caller)
    return parse_conditions(profile.conditions) if profile else ()


def save_profile(caller: Caller, conditions: Iterable[str], consent: bool) -> None:
    """Store a known caller's conditions. Without consent it refuses, and changes nothing."""
    chosen = picked(conditions)
    require_consent(consent)
    lock_living(caller.user_id)
    _store(caller, chosen)
    db.session.commit()


def forget(caller: Caller) -> None:
    """Withdraw consent: the caller's conditions, household, history and saved products all go."""
    lock_living(caller.user_id)
    erase(caller)
    db.session.commit()


def erase(caller: Caller) -> None:
    if caller.known:
        db.session.execute(delete(Profile).where(owned_by(caller)))


def picked(values: Iterable[str]) -> tuple[Condition, ...]:
    """The conditions that the picker's checkboxes stand for."""
    names = list(values)
    chosen = parse_conditions(name for name in names if name != PEANUTS_WITH_NUTS)
    if PEANUTS_WITH_NUTS in names and Condition.NUTS in chosen:
        return parse_conditions((*chosen, Condition.PEANUTS))
    return chosen


def require_consent(given: bool) -> None:
    if not given:
        message = "This is health data, so we store it only with your consent. Nothing was saved."
        raise Refusal("consent_required", message)


def owned_by(caller: Caller) -> ColumnElement[bool]:
    if caller.device_id is not None:
        return Profile.device_id == caller.device_id
    return Profile.user_id == caller.user_id


def carry_over(user_id: int, device_id: int) -> None:
    """Add a device's conditions to its owner's. One too many is safer than one lost."""
    user, device = Caller(user_id=user_id), Caller(device_id=device_id)
    lock_living(user_id)
    if brought := own_profile(device):
        merged = parse_conditions((*own_conditions(user), *brought.conditions))
        _store(user, merged, consented_at=brought.consented_at)
        erase(device)


def _store(caller: Caller, conditions: tuple[Condition, ...], **if_new: object) -> None:
    statement = insert(Profile).values(
        user_id=caller.user_id, device_id=caller.device_id, conditions=conditions, **if_new
    )
    owner = ["device_id"] if caller.user_id is None else ["user_id", "name"]
    replacing = {"conditions": conditions}
    db.session.execute(statement.on_conflict_do_update(index_elements=owner, set_=replacing))
