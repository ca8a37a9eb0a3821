from flask import Blueprint, flash, render_template, request
from flask.typing import ResponseReturnValue
from pydantic import BaseModel

from app.accounts.caller import current_caller, known_caller
from app.catalog import reports
from app.catalog.barcodes import canonical
from app.catalog.history import compared_history
from app.catalog.models import Product
from app.catalog.search import search
from app.core.database import db
from app.core.errors import Refusal
from app.core.throttle import throttle
from app.core.web import go_to, is_htmx, json_body

HITS = 20

blueprint = Blueprint("catalog", __name__)


class ReportBody(BaseModel, coerce_numbers_to_str=True):
    barcode: str
    reason: str


@blueprint.app_template_filter()
def tag_name(tag: str) -> str:
    """`en:sesame-seeds` as "sesame seeds"."""
    return tag.rpartition(":")[2].replace("-", " ")


@blueprint.get("/search")
def search_page() -> ResponseReturnValue:
    words = request.args.get("q", "").strip()
    template = "catalog/_hits.html" if is_htmx() and "q" in request.args else "catalog/search.html"
    return render_template(
        template, words=words, hits=search(words, HITS), limit=HITS, barcode=_as_barcode(words)
    )


@blueprint.get("/api/search")
def search_api() -> ResponseReturnValue:
    return {"products": [hit._asdict() for hit in search(request.args.get("q", ""), HITS)]}


@blueprint.get("/products/<barcode>/history")
def history_page(barcode: str) -> ResponseReturnValue:
    product = _product(barcode)
    history = compared_history(product.barcode, current_caller())
    return render_template("catalog/history.html", product=product, history=history)


@blueprint.route("/products/<barcode>/report", methods=["GET", "POST"])
def report_page(barcode: str) -> ResponseReturnValue:
    product = _product(barcode)
    revision_id = request.args.get("revision", type=int)
    problem = None
    if request.method == "POST":
        try:
            _report(product.barcode, request.form.get("reason", ""), revision_id)
        except Refusal as refusal:
            db.session.rollback()
            problem = refusal
        else:
            flash("Thank you. That list will not give Clear until we have checked it.", "success")
            return go_to(f"/products/{product.barcode}")
    targets = reports.targets(product.barcode, current_caller(), revision_id)
    page = render_template(
        "catalog/report.html",
        product=product,
        revision=targets[-1],
        problem=problem,
        max_length=reports.MAX_REASON_LENGTH,
    )
    return page, problem.status if problem else 200


@blueprint.post("/api/reports")
def report_api() -> ResponseReturnValue:
    body = json_body(ReportBody)
    barcode = canonical(body.barcode)
    _report(barcode, body.reason)
    return {"barcode": barcode, "reported": True}, 201


def _report(barcode: str, reason: str, revision_id: int | None = None) -> None:
    caller = known_caller()
    throttle("report", caller.key, "30/hour")
    # Devices cost nothing to make, so their address has a limit too.
    if not caller.confirmed:
        throttle("report-from", request.remote_addr, "60/hour")
    reports.report(barcode, caller, reason, revision_id)
    db.session.commit()


def _product(typed: str) -> Product:
    product = db.session.get(Product, canonical(typed))
    if product is None:
        raise Refusal("not_found", "We hold nothing on that barcode yet.", 404)
    return product


def _as_barcode(words: str) -> str | None:
    try:
        return canonical(words)
    except Refusal:
        return None
