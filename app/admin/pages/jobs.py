from flask import Blueprint, render_template, url_for
from flask.typing import ResponseReturnValue

from app.admin.forms import acting
from app.core import clock, pauses
from app.core.web import go_to
from jobs.schedule import job_named
from jobs.status import statuses

blueprint = Blueprint("jobs", __name__, url_prefix="/jobs")


@blueprint.get("")
def show() -> str:
    return render_template("admin/jobs.html", jobs=statuses(), now=clock.now())


@blueprint.post("/<name>/pause")
def pause(name: str) -> ResponseReturnValue:
    with acting("Paused", job_named(name).name):
        pauses.pause(name)
    return go_to(url_for(".show"))


@blueprint.post("/<name>/resume")
def resume(name: str) -> ResponseReturnValue:
    with acting("Resumed", job_named(name).name):
        pauses.resume(name)
    return go_to(url_for(".show"))
