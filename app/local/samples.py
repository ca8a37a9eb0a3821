"""Invented foods. GS1 keeps the prefix 952 for demonstrations, so no real pack has one of these."""

from typing import NamedTuple

BRAND = "Pretend Pantry"


class Sample(NamedTuple):
    barcode: str
    name: str
    label: str


# The demo user has contributed these.
KNOWN = [
    Sample("9529900000015", "Salted rice cakes", "Wholegrain rice (97%), sunflower oil, sea salt."),
    Sample(
        "9529900000022",
        "Hazelnut oat biscuits",
        "OAT flakes (38%), WHEAT flour, sugar, butter (MILK), HAZELNUTS (9%), salt. "
        "May contain peanuts.",
    ),
    Sample(
        "9529900000039",
        "Tomato and basil sauce",
        "Tomatoes (82%), onion, olive oil, basil (2%), garlic, salt, black pepper.",
    ),
    Sample(
        "9529900000046",
        "Dark chocolate",
        "Cocoa mass, sugar, cocoa butter, vanilla extract. May contain milk and nuts.",
    ),
    Sample(
        "9529900000053",
        "Buckwheat biscuits",
        "Buckwheat flour (55%), cane sugar, sunflower oil, rice flour, salt.",
    ),
    Sample(
        "9529900000060",
        "Coconut dessert",
        "Coconut milk (88%), sugar, tapioca starch, lemon juice.",
    ),
    Sample(
        "9529900000077",
        "Lemon hummus",
        "Chickpeas (58%), water, rapeseed oil, tahini (SESAME), lemon juice, garlic, salt.",
    ),
    Sample("9529900000084", "Sea salt crisps", "Potatoes, sunflower oil, sea salt."),
    Sample(
        "9529900000091",
        "Strawberry yogurt",
        "Yogurt (MILK), strawberries (12%), sugar, maize starch.",
    ),
]
# These are left for a visitor to add.
MISSING = [
    Sample(
        "9529900001012",
        "Maple popcorn",
        "Maize (62%), sugar, rapeseed oil, maple syrup (6%), sea salt.",
    ),
    Sample(
        "9529900001029",
        "Cheese crackers",
        "WHEAT flour, cheddar cheese (MILK) (18%), palm oil, yeast, salt, MUSTARD powder. "
        "May contain sesame.",
    ),
    Sample(
        "9529900001036",
        "Carrot soup",
        "Water, carrots (34%), potatoes, olive oil, ginger, salt, white pepper.",
    ),
    Sample(
        "9529900001043",
        "Peanut bar",
        "PEANUTS (48%), glucose syrup, sugar, cocoa butter, salt. May contain nuts.",
    ),
]
