"""Scanning and capturing in a browser. Each step answers htmx with a fragment, or with a page."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from app.accounts.caller import known_caller
from app.catalog.barcodes import canonical
from app.catalog.models import Product
from app.catalog.names import MAX_NAME_LENGTH
from app.contributions import photos, saving
from app.core.database import db
from app.core.errors import Refusal
from app.core.web import go_to, is_htmx

blueprint = Blueprint("pages", __name__)


@blueprint.get("/scan")
def scan() -> ResponseReturnValue:
    """The scanner, which also sends here what it has scanned or been typed."""
    typed = request.args.get("barcode")
    if typed is None:
        return render_template("contributions/scan.html")
    try:
        return _to_product(canonical(typed, request.args.get("symbology")))
    except Refusal as refusal:
        page = render_template("contributions/scan.html", typed=typed, typed_problem=refusal)
        return page, refusal.status


@blueprint.post("/scan")
def scan_photo() -> ResponseReturnValue:
    try:
        return _to_product(photos.read_barcode())
    except Refusal as refusal:
        return _photo_refused(refusal, "contributions/scan.html")


@blueprint.get("/capture/<barcode>")
def capture(barcode: str) -> ResponseReturnValue:
    return render_template("contributions/capture.html", barcode=canonical(barcode))


@blueprint.post("/capture/<barcode>")
def read(barcode: str) -> ResponseReturnValue:
    barcode = canonical(barcode)
    try:
        draft = photos.read_draft(known_caller(), barcode)
    except Refusal as refusal:
        return _photo_refused(refusal, "contributions/capture.html", barcode=barcode)
    product = db.session.get(Product, barcode)
    return render_template(
        "contributions/_read.html" if is_htmx() else "contributions/capture.html",
        barcode=barcode,
        draft=draft,
        unnamed=not (product and product.name),
        max_name_length=MAX_NAME_LENGTH,
    )


@blueprint.post("/capture/<barcode>/save")
def save(barcode: str) -> ResponseReturnValue:
    barcode, form = canonical(barcode), request.form
    contribution = saving.save(
        known_caller(),
        barcode,
        form.get("text", ""),
        form.get("receipt", ""),
        name=form.get("name", ""),
        brand=form.get("brand", ""),
    )
    return render_template(
        "contributions/_saved.html" if is_htmx() else "contributions/saved.html",
        barcode=barcode,
        contribution=contribution,
        product=db.session.get(Product, barcode),
    )


@blueprint.get("/capture/<barcode>/save")
def reopen(barcode: str) -> ResponseReturnValue:
    """Without JavaScript this address reaches the browser's history, and may be opened again."""
    return _to_product(canonical(barcode))


def _to_product(barcode: str) -> ResponseReturnValue:
    return go_to(f"/products/{barcode}")


def _photo_refused(refusal: Refusal, page: str, **context: object) -> ResponseReturnValue:
    """Say what to try beside the form, so that the next photo is one tap away."""
    if is_htmx():
        raise refusal
    return render_template(page, photo_problem=refusal, **context), refusal.status
