"""The differences that do not matter in a name: case, accents, emphasis and a final s."""

import re
import unicodedata

_LIGATURES = (("œ", "oe"), ("æ", "ae"), ("ı", "i"))
_INVISIBLE = re.compile("[\u0300-\u036f\u00ad\u200b-\u200d\u2060\ufeff_*]")
_PLURAL = re.compile(r"s(?<=[a-z]{2}[a-rt-z]s)(?<!\bsans)\b")


def fold(text: str) -> str:
    """Lower case, without accents or emphasis."""
    if text.isascii():
        return text.lower().replace("_", "").replace("*", "")
    text = _INVISIBLE.sub("", unicodedata.normalize("NFKD", text).casefold())
    for ligature, letters in _LIGATURES:
        text = text.replace(ligature, letters)
    return text


def singular(text: str) -> str:
    """Each word without a final s. Labels and names both lose it, so it need not be a plural."""
    return text if text[-1:] != "s" and text.isalpha() else _PLURAL.sub("", text)
