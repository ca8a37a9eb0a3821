"""Conditions, consent and a first verdict, in three screens and with no account.

Until there is consent the conditions live only in the form, never in a URL, a cookie or a table.
"""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from app.accounts.caller import current_caller, known_caller
from app.core.web import go_to
from app.diet.verdicts import worst
from app.scans import profiles
from app.scans.lookup import answer_for_read

# Invented. Between them they hold a trigger for every condition.
EXAMPLES = {
    "a chocolate nut bar": "Wheat flour, honey, milk chocolate (sugar, cocoa butter, whole milk "
    "powder, cocoa mass, emulsifier: soya lecithin), peanuts, hazelnuts, sesame seeds, salt.",
    "a seafood pie": "Potatoes, cod, prawns, mussels, egg, celery, lupin flour, mustard, "
    "preservative: sodium metabisulphite, salt.",
}

blueprint = Blueprint("onboarding", __name__, url_prefix="/get-started")


@blueprint.get("")
def choose() -> str:
    chosen = profiles.own_conditions(current_caller())
    return render_template("site/start_conditions.html", chosen=chosen)


@blueprint.post("")
def advance() -> ResponseReturnValue:
    chosen = profiles.picked(request.form.getlist("conditions"))
    step = request.form.get("step")
    if not chosen:
        return render_template("site/start_conditions.html", chosen=(), none_chosen=True), 422
    if step == "back":
        return render_template("site/start_conditions.html", chosen=chosen)
    if step != "save":
        return render_template("site/start_consent.html", chosen=chosen)
    if not request.form.get("consent"):
        return render_template("site/start_consent.html", chosen=chosen, unticked=True), 422
    profiles.save_profile(known_caller(), chosen, consent=True)
    return go_to("/get-started/verdict")


@blueprint.get("/verdict")
def first_verdict() -> ResponseReturnValue:
    caller = current_caller()
    if not profiles.own_conditions(caller):
        return go_to("/get-started")
    answers = {
        name: answer_for_read(text, caller, confident=True) for name, text in EXAMPLES.items()
    }
    most_telling = worst(answer.verdict for answer in answers.values() if answer.verdict)
    name = next(name for name, answer in answers.items() if answer.verdict is most_telling)
    return render_template(
        "site/start_verdict.html", name=name, text=EXAMPLES[name], answer=answers[name]
    )
