"""The API, the pages, and what the fragments that other pages include look up for themselves."""

from dataclasses import dataclass
from datetime import datetime

from flask import Blueprint

from app.accounts.caller import current_caller
from app.catalog.signals import back_in_service
from app.contributions import api, months, pages, top_ups
from app.rewards.outlook import outlook

blueprint = Blueprint("contributions", __name__)
blueprint.register_blueprint(api.blueprint)
blueprint.register_blueprint(pages.blueprint)
blueprint.add_app_template_global(months.months, "contribution_months")
blueprint.add_app_template_global(months.points, "contribution_points")

back_in_service.connect(top_ups.top_up_revision)


@dataclass(frozen=True, slots=True)
class Progress:
    month: months.Month
    # None while no bill is coming.
    bill_date: datetime | None
    subscribed: bool


@blueprint.app_template_global()
def contribution_progress() -> Progress | None:
    user_id = current_caller().user_id
    if user_id is None:
        return None
    month, coming = months.current_month(user_id), outlook(user_id)
    bill_date = coming.bill_date_if_granted(month.settles_at)
    return Progress(month, bill_date, subscribed=coming.subscription is not None)
