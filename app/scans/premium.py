"""The gate. It stands before additions only, so a lapse hides and deletes nothing."""

from app.core.errors import Refusal
from app.scans.people import Household


def require_premium(household: Household) -> None:
    if not household.premium:
        message = "This needs Premium. Everything that you have already added is still checked."
        raise Refusal("premium_required", message, 403)


def require_room_to_add(household: Household) -> int:
    """The profile that an addition hangs off. It takes both Premium and consent."""
    require_premium(household)
    if household.profile_id is None:
        message = "This is health data. Agree to our storing it first, under My food."
        raise Refusal("consent_required", message)
    return household.profile_id
