"""Two costs that Flask would otherwise put on every page."""

from typing import Any

from flask import Flask
from flask_login import current_user


def init_templates(app: Flask) -> None:
    """Call it once sign-in is set up. A template sees the globals that exist when it is loaded."""
    templates = app.jinja_env

    # Jinja gives each template a ChainMap, and walks it in Python on every render and import.
    def plain_globals(own: dict[str, Any] | None) -> dict[str, Any]:
        return {**templates.globals, **(own or {})}

    templates.make_globals = plain_globals  # type: ignore[method-assign, assignment]

    # Flask-Login would load the user's row before every render. This loads it when it is used.
    processors = app.template_context_processors[None]
    processors[:] = [each for each in processors if not each.__module__.startswith("flask_login")]
    templates.globals["current_user"] = current_user
