"""A label's text made ready to parse. Its length is kept, so that places in it still hold."""

import html
import re

from app.diet.item.misreads import resembled
from app.diet.item.spelling import spell
from app.diet.separators import separate
from app.diet.vocabulary.index import vocabulary
from app.diet.vocabulary.meanings import Kind

_MARKUP = re.compile(r"&#?\w{2,8};|</?(?:b|i|u|em|strong|span|p|br)(?:\s+\w+=[^<>]{0,40}|\s*/?)>")
_WEB_ADDRESS = re.compile(
    r"""(?<![\w@*-])(?P<start>[_*]*+(?:https?://|www[_*]*+\.|[\w*-]++@){1,2}+)?
    (?P<name>[\w*-]++)\.[_*]*+
    (?:com|(?:co|org)[_*]*+\.uk|(?(start)(?:net|org|eu|fr|de|es|it|nl|be)|(?!)))  # not "salt.Net"
    (?![^\W_])""",
    re.VERBOSE,
)
_SIGNS_OF_ADDRESS = (".co", "www", "@", "://")
_DASH = re.compile(r"(?<!\w)_*+([^\W\d_]++)[_*]*+(\s++-\s++)(?=[_*]*+([^\W\d_]++))")
_ACID = (
    "(?:[cz]itronen|[aä]pfel|essig|wein|ascorbin|sorbin|phosphor"
    "|citroen|appel|azijn|wijnsteen|ascorbine|sorbine|fosfor)"
)
# "Milch- und Zitronensäure" is lactic and citric acid, but "Soja-, Milch- und Fettsäure" is not.
_LACTIC = re.compile(
    rf"""(?<![^\W_])(?:milch|melk)[_*]*+-
    (?=(?:\s*+,\s*+[_*]*+{_ACID}[_*]*+-){{0,3}}
    [\s_*]++(?:und|oder|en)[\s_*]++{_ACID}(?:säure|zuur)(?![^\W_]))""",
    re.VERBOSE,
)
_HAS_DASH = re.compile(r"-(?<=\s-)\s")


def tidy(text: str) -> str:
    """In lower case, without HTML or web addresses, and with its lines and dashes as meant."""
    text = text.replace("İ", "i").lower()
    if "&" in text or "<" in text:
        text = _MARKUP.sub(_unmark, text)
    if any(sign in text for sign in _SIGNS_OF_ADDRESS):
        text = _WEB_ADDRESS.sub(_shorten_address, text)
    if _HAS_DASH.search(text):
        text = _DASH.sub(_mend_dash, text)
    if "säure" in text or "zuur" in text:
        text = _LACTIC.sub(_name_lactic_acid, text)
    return separate(text)


def _unmark(markup: re.Match[str]) -> str:
    """Underscores are emphasis, which is ignored, so they keep the length at no cost."""
    if markup[0].startswith("&"):
        return html.unescape(markup[0]).ljust(len(markup[0]), "_")
    return (" " if markup[0].strip("</ >") in ("p", "br") else "").ljust(len(markup[0]), "_")


def _shorten_address(address: re.Match[str]) -> str:
    """The full stop in "milk.com" may end a list, so a bare name must be no food that we know."""
    name = address["name"]
    may_be_food = not address["start"] and (spell(name) or resembled(name))
    return address[0] if may_be_food else "www".ljust(len(address[0]))


def _name_lactic_acid(found: re.Match[str]) -> str:
    """Unless this milk ends a longer name, as in "Voll-Milch-"."""
    ends_a_name = found.string[: found.start()].rstrip("_* \n").endswith("-")
    return found[0] if ends_a_name else "e270".ljust(len(found[0]), "_")


def _mend_dash(found: re.Match[str]) -> str:
    """A dash separates two foods, but in "malto - dextrin" it is a hyphen from a line's end."""
    left, dash, right = found.groups()
    rest = spell(right)
    senses = vocabulary().entries.get(rest[0], ()) if rest else ()
    is_form = bool(senses) and all(sense.meaning.kind is Kind.FORM for sense in senses)
    is_broken = (is_form or not rest or not spell(left)) and spell(left + right)
    return found[0].replace(dash, "-".ljust(len(dash))) if is_broken else found[0]
