from flask import Blueprint, render_template
from sqlalchemy import select

from app.admin import actions, chart, figures, probes
from app.admin.forms import ID
from app.core.database import db
from app.core.models import Alert
from jobs.status import statuses

ALERTS_SHOWN = 20

blueprint = Blueprint("overview", __name__)


@blueprint.get("")
def home() -> str:
    months, jobs = figures.months(), statuses()
    return render_template(
        "admin/overview.html",
        months=months,
        products=chart.stacked([[month.products] for month in months]),
        costs=chart.stacked([[m.product_cost, m.other_cost] for m in months], smallest_step=100),
        waiting=figures.waiting(),
        percents=figures.reward_percents(),
        findings=figures.audit_findings(),
        overdue=[s.job.name for s in jobs if s.overdue_since],
        failing=[s.job.name for s in jobs if s.record.error],
        paused=[s.job.name for s in jobs if s.record.paused_at],
        redis=probes.redis_state(),
    )


@blueprint.get("/audit")
def audit() -> str:
    alerts = db.session.scalars(select(Alert).order_by(Alert.id.desc()).limit(ALERTS_SHOWN)).all()
    return render_template("admin/audit.html", findings=figures.audit_findings(), alerts=alerts)


@blueprint.get("/log")
@blueprint.get(f"/log/<{ID}:before>")
def log(before: int | None = None) -> str:
    found = actions.latest(before=before)
    return render_template("admin/log.html", actions=found, more=len(found) == actions.PAGE)
