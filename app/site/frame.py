"""What every template can use: the `ui` macros, `static_url`, and the frame round a page."""

from functools import cache
from typing import cast

from flask import Blueprint, Flask
from flask.blueprints import BlueprintSetupState
from werkzeug.local import LocalProxy
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from app.site import assets, sign_in_wording

# The tab that is lit for a page, by the first part of its path.
SECTIONS = {
    "scan": "/scan",
    "products": "/scan",
    "capture": "/scan",
    "search": "/search",
    "me": "/me",
    "rewards": "/rewards",
    "referrals": "/rewards",
    "account": "/account",
    "change": "/account",
    "change-email": "/account",
}

blueprint = Blueprint("frame", __name__)
blueprint.add_app_template_global(assets.static_url)
blueprint.app_url_defaults(assets.add_version)


@blueprint.app_template_global()
def section_of(path: str) -> str | None:
    return SECTIONS.get(path[1:].partition("/")[0])


@blueprint.record_once
def _install(state: BlueprintSetupState) -> None:
    app = cast(Flask, state.app)
    templates = app.jinja_env

    @cache
    def frame(part: str, *arguments: object) -> str:
        """A part that is the same on many pages, drawn once."""
        drawn: str = getattr(templates.get_template("site/_frame.html").module, part)(*arguments)
        return drawn

    # Compiled on first use, so that commands and jobs do not pay for it.
    ui = LocalProxy(cache(lambda: templates.get_template("ui.html").module))
    templates.globals.update(frame=frame, ui=ui)
    mounts = {"/static": assets.serve}
    app.wsgi_app = DispatcherMiddleware(app.wsgi_app, mounts)  # type: ignore[method-assign]
    app.config.update(sign_in_wording.CONFIG)
