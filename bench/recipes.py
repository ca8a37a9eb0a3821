"""Invented foods in six languages, with the allergens that each pack names."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    language: str
    ingredients: str
    warning: str = ""
    allergens: tuple[str, ...] = ()


RECIPES = (
    Recipe(
        "en",
        "Wheat flour, sugar, palm oil, glucose syrup, cocoa powder (4.5%), raising agents (sodium "
        "bicarbonate, ammonium bicarbonate), salt, emulsifier (soya lecithin), natural flavouring, "
        "dried whole milk.",
        "May contain sesame and peanuts.",
        ("gluten", "soybeans", "milk", "sesame", "peanuts"),
    ),
    Recipe(
        "fr",
        "Farine de blé 52%, sucre de canne, beurre concentré, œufs frais, sirop de glucose, poudre "
        "à lever (carbonates de sodium), sel, arôme naturel de vanille, noisettes grillées.",
        "Peut contenir des traces de soja et de sésame.",
        ("gluten", "milk", "eggs", "nuts", "soybeans", "sesame"),
    ),
    Recipe(
        "de",
        "Kartoffeln, Sonnenblumenöl, Speisesalz, Zucker, Süßmolkenpulver, Zwiebelpulver, Paprika, "
        "Hefeextrakt, Tomatenpulver, Säuerungsmittel (Citronensäure), natürliches Aroma, Sellerie.",
        "Kann Spuren von Senf und Erdnüssen enthalten.",
        ("milk", "celery", "mustard", "peanuts"),
    ),
    Recipe(
        "es",
        "Tomate, agua, aceite de oliva virgen extra, cebolla, azúcar, almidón de maíz, sal, ajo, "
        "almendras tostadas, vinagre, pimienta negra, corrector de acidez (ácido cítrico), atún.",
        "Puede contener trazas de huevo y leche.",
        ("nuts", "fish", "eggs", "milk"),
    ),
    Recipe(
        "it",
        "Semola di grano duro, acqua, ricotta (latte), spinaci, uova, olio di semi di girasole, "
        "sale, amido di mais, fibra vegetale, aromi naturali, pepe nero, noce moscata.",
        "Può contenere tracce di soia e senape.",
        ("gluten", "milk", "eggs", "soybeans", "mustard"),
    ),
    Recipe(
        "nl",
        "Suiker, cacaoboter, volle melkpoeder, cacaomassa, rijst, glucosestroop, emulgator "
        "(sojalecithine), zout, natuurlijk aroma, zonnebloemolie, hazelnoten.",
        "Kan sporen van pinda's en tarwe bevatten.",
        ("milk", "soybeans", "nuts", "peanuts", "gluten"),
    ),
)
HEADINGS = {
    "en": "Ingredients:",
    "fr": "Ingrédients :",
    "de": "Zutaten:",
    "es": "Ingredientes:",
    "it": "Ingredienti:",
    "nl": "Ingrediënten:",
}
STORAGE = {
    "en": "Store in a cool, dry place. Best before: see end of pack.",
    "fr": "À conserver dans un endroit frais et sec.",
    "de": "Kühl und trocken lagern. Mindestens haltbar bis: siehe Boden.",
    "es": "Conservar en un lugar fresco y seco.",
    "it": "Conservare in luogo fresco e asciutto.",
    "nl": "Koel en droog bewaren. Ten minste houdbaar tot: zie bodem.",
}
TABLES = {
    "en": "Nutrition/Energy/Fat/saturates/Carbohydrate/sugars/Fibre/Protein/Salt",
    "fr": "Valeurs nutritionnelles/Énergie/Matières grasses/Glucides/sucres/Protéines/Sel",
    "de": "Nährwerte/Energie/Fett/Kohlenhydrate/Zucker/Ballaststoffe/Eiweiß/Salz",
    "es": "Información nutricional/Energía/Grasas/Hidratos/azúcares/Proteínas/Sal",
    "it": "Valori nutrizionali/Energia/Grassi/Carboidrati/zuccheri/Fibre/Proteine/Sale",
    "nl": "Voedingswaarde/Energie/Vetten/Koolhydraten/suikers/Vezels/Eiwitten/Zout",
}
