"""What the label reader may ask about words."""

import re

TRIGGERS: dict[object, str] = {
    "coeliac": "wheat barley rye oats",
    "gluten": "wheat barley rye oats",
    "milk": "milk butter cream cheese whey",
    "lactose": "milk cream whey lactose",
    "eggs": "egg eggs",
    "nuts": "nuts almonds hazelnuts",
    "soybeans": "soya soy",
    "ibs": "onion onions garlic honey",
    "reflux": "tomatoes coffee chilli",
}
_WORDS = {
    *" ".join(TRIGGERS.values()).split(),
    *re.findall(r"\w+", "ingredients rice water sugar salt sea oil sunflower flour potatoes maize"),
}


def knows_word(word: str) -> bool:
    return word.lower() in _WORDS


def recognised_share(text: str) -> float:
    words = re.findall(r"[^\W\d_]+", text)
    return sum(map(knows_word, words)) / len(words) if words else 0.0
