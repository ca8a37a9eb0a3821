"""A label's text made ready to parse. Its length is kept, so that places in it still hold."""

import html
import re

from app.diet.item.spelling import spell
from app.diet.vocabulary.index import vocabulary
from app.diet.vocabulary.meanings import Kind

_MARKUP = re.compile(r"&#?\w{2,8};|</?(?:b|i|u|em|strong|span|p|br)\b[^<>]{0,40}>")
_SHORT_LINE = 25
_NO_COMMAS = re.compile(r"(?:[^,;\n]*+\n){2}[^,;]*+\Z|(?=.*? )(?:[^,;\n]++\n){3}")
_DASH = re.compile(r"(?<!\w)_*+([^\W\d_]++)[_*]*+(\s++-\s++)(?=[_*]*+([^\W\d_]++))")
_HAS_DASH = re.compile(r"-(?<=\s-)\s")


def tidy(text: str) -> str:
    """In lower case, without HTML, and with its lines and dashes as they were meant."""
    text = text.replace("İ", "i").lower()
    if "&" in text or "<" in text:
        text = _MARKUP.sub(_unmark, text)
    if _HAS_DASH.search(text):
        text = _DASH.sub(_mend_dash, text)
    if "\n" in text and _is_one_a_line(text):
        lines = text.rstrip()
        text = re.sub(r"(?<![-:.(\n])(?<![-:.(\n]\r)\n", "•", lines) + text[len(lines) :]
    return text


def _is_one_a_line(text: str) -> bool:
    """With short lines and no commas, only a line end separates "cocoa" from "butter"."""
    lengths = sorted(map(len, text.split("\n")))
    return lengths[len(lengths) // 2] < _SHORT_LINE and bool(_NO_COMMAS.match(text))


def _unmark(markup: re.Match[str]) -> str:
    """Underscores are emphasis, which is ignored, so they keep the length at no cost."""
    if markup[0].startswith("&"):
        return html.unescape(markup[0]).ljust(len(markup[0]), "_")
    return (" " if markup[0].strip("</ >") in ("p", "br") else "").ljust(len(markup[0]), "_")


def _mend_dash(found: re.Match[str]) -> str:
    """A dash separates two foods, but in "malto - dextrin" it is a hyphen from a line's end."""
    left, dash, right = found.groups()
    rest = spell(right)
    senses = vocabulary().entries.get(rest[0], ()) if rest else ()
    is_form = bool(senses) and all(sense.meaning.kind is Kind.FORM for sense in senses)
    is_broken = (is_form or not rest or not spell(left)) and spell(left + right)
    return found[0].replace(dash, "-".ljust(len(dash))) if is_broken else found[0]
