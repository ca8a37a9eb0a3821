"""The steps from a photo to a read."""

import re
from statistics import fmean

from app.core.errors import Refusal
from app.labels.photo import decode
from app.labels.read import CONFIDENT, Read
from app.labels.tesseract import Tesseract
from app.labels.wording import CONTAINS, HEADING, WARNING


def read_label(photo: bytes, engine: Tesseract) -> Read:
    words = engine.words(decode(photo))
    page = " ".join(text for text, _ in words)
    heading = HEADING.search(page)
    if not heading:
        raise Refusal("no_ingredients", "We found no ingredient list. Include its heading.")
    ingredients, *rest = re.split(r"(?<=\.)\s+", page[heading.end() :].strip())
    warnings = " ".join(filter(WARNING.search, rest))
    contains = " ".join(filter(CONTAINS.match, rest))
    confidence = fmean(score for _, score in words) * (1 if ingredients.endswith(".") else 0.5)
    text = " ".join(filter(None, (ingredients, contains, warnings)))
    advice = () if confidence >= CONFIDENT else ("Move closer, and include the whole list.",)
    return Read(text, ingredients, contains, warnings, round(confidence, 3), advice)
