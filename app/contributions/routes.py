"""The API, the pages, and what the fragments that other pages include look up for themselves."""

from flask import Blueprint

from app.contributions import api, months, pages, progress

blueprint = Blueprint("contributions", __name__)
blueprint.register_blueprint(api.blueprint)
blueprint.register_blueprint(pages.blueprint)
blueprint.add_app_template_global(months.months, "contribution_months")
blueprint.add_app_template_global(months.points, "contribution_points")
blueprint.add_app_template_global(progress.current_progress, "contribution_progress")
