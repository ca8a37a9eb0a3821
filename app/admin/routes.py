"""`/admin`. Every page of the console is registered here, behind one guard."""

import re
from datetime import datetime

from flask import Blueprint
from markupsafe import Markup, escape

from app.admin import access, probes
from app.admin.pages import jobs, overview, people, queues, referrals

console = Blueprint("console", __name__, url_prefix="/admin")
console.before_request(access.guard)
for page in (overview, jobs, people, queues, referrals):
    console.register_blueprint(page.blueprint)

blueprint = Blueprint("admin", __name__)
for part in (console, access.blueprint, probes.blueprint):
    blueprint.register_blueprint(part)


@blueprint.app_template_filter()
def minute(moment: datetime) -> str:
    return f"{moment.day} {moment:%b %Y, %H:%M}"


@blueprint.app_template_filter()
def link_users(text: str) -> Markup:
    link = r'<a href="/admin/users/\1">\g<0></a>'
    return Markup(re.sub(r"\b[Uu]ser (\d+)", link, str(escape(text))))
