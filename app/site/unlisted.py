"""`/label`: a verdict from a photo alone, for food with no barcode or only a shop's own."""

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from app.accounts.caller import current_caller
from app.contributions import photos
from app.core.web import is_htmx
from app.scans.lookup import answer_for_read

blueprint = Blueprint("unlisted", __name__)


@blueprint.get("/label")
def ask() -> ResponseReturnValue:
    return render_template("site/label.html")


@blueprint.post("/label")
def check() -> ResponseReturnValue:
    """With no barcode to file it under, nothing is stored and nothing is earned."""
    read = photos.read_uploaded_label()
    answer = answer_for_read(read.text, current_caller(), confident=read.confident)
    page = "site/_label_answer.html" if is_htmx() else "site/label.html"
    return render_template(page, read=read, answer=answer)
