"""The phrases by which the parts of a pack are known, in six languages.

Patterns are matched against `fold`ed text, since capitals and accents are often misread. A space in
a pattern matches any white space, or none.
"""

import re
import unicodedata
from functools import cache

HEADINGS = {
    "ingredients": ("en", "fr"),
    "ingredient": ("en", "fr"),
    "zutaten": ("de",),
    "ingredientes": ("es",),
    "ingredienti": ("it",),
    "ingredienten": ("nl",),
}
FOREIGN_HEADINGS = (
    *("ingredienser", "ingrediente", "ainesosat", "ainekset", "skladniki", "slozeni", "zlozenie"),
    *("osszetevok", "sastojci", "sestavine", "icindekiler", "sudedamosios", "sastavdalas"),
)
SMALL_WORDS = {
    "en": "and of with water salt sugar oil flour acid powder",
    "fr": "et de du eau sel sucre huile farine acide poudre lait ble arome",
}
"""These two languages share a heading, so their lists are told apart by common words."""


@cache
def _fold_letter(letter: str) -> str:
    return unicodedata.normalize("NFD", letter.lower())[0]


def fold(text: str) -> str:
    """Lower case without accents, letter for letter, so that positions stay the same."""
    return "".join(map(_fold_letter, text))


def _phrases(*groups: str) -> re.Pattern[str]:
    return re.compile(r"\b(?:{})".format("|".join(groups).replace(" ", r"\s*")))


MAY_CONTAIN = _phrases(
    r"(may|might|can|could) (also )?(contain|be present|include)|traces?\b|not suitable for",
    r"unsuitable for|(cannot|can.t|unable to) (be )?(guarantee|promise)|cross.? contam",
    r"(made|produced|manufactured|processed|packed|packaged|prepared|baked) (in|on|with|using)\b"
    r"[^.]{0,50}?(facilit|factory|plant\b|equipment|line|bakery|kitchen|site|premises|environment)",
    r"(also|that|which) (handle|process|uses)|shared (equipment|facilit|line)",
    r"peu(t|vent) (\w+ )?contenir|presence (possible|eventuelle)|ne convient pas",
    r"(fabrique|elabore|conditionne|produit)e?s? dans un|atelier",
    r"(kann|konnen)\b[^.]{0,160}?enthalten|kann (auch )?spuren|\w*spuren|nicht geeignet",
    r"(hergestellt )?in einem betrieb",
    r"(puede|podria)n? contener|trazas|no apto",
    r"(elaborado|fabricado|envasado) en (un|line|instal)",
    r"(puo|possono|potrebbe) contenere|tracc[ei]|(prodotto )?in uno stabilimento|non adatto",
    r"(kan|kunnen)\b[^.]{0,160}?bevatten|\w*sporen\b|niet geschikt",
    r"((geproduceerd|gemaakt|verpakt) )?in een (bedrijf|fabriek|omgeving|ruimte)",
)
_AN_AMOUNT = (
    r"(?!:? (less|\d|<|one or more|no more|not more|two\b|moins|weniger|menos|meno|minder))"
)
CONTAINS = _phrases(
    rf"(contains?|contient|enthalt|contiene|bevat)\b{_AN_AMOUNT}",
    r"(for )?allerg|alerg|phenylketon",
)
ALLERGY_ADVICE = _phrases(r"(for )?allerg|alerg")
FREE_FROM = _phrases(
    r"free (from|of)\b",
    r"(gluten|wheat|dairy|milk|lactose|nut|peanut|egg|soya?|sesame)-? free\b(?! from)",
    r"(gluten|la[ck]tose|milch|melk|weizen|tarwe|ei|soja|nuss|noten)-?(frei|vrij)",
    r"frei von|vrij van",
    r"(no|without|sans|ohne|sin|senza|zonder) (gluten|glutine|la[ckt]tos|dairy|nuts|lait|leche)",
)
UNDOES_A_CLAIM = _phrases(
    r"(not|never|pas|non|nicht|niet|no es|no esta)\b|\w+n['’]t\b",
    r"available|disponib|erhaltlich|verkrijgbaar|existe|try\b|our\b",
)
"""Just before a free-from claim, as in "Not certified" and "Also available"."""
GARBLED_WARNINGS = (
    *("may contain", "contains", "facility", "peut contenir", "enthalten", "puede contener"),
    *("puo contenere", "bevatten", "traces of", "spuren von", "warning", "caution"),
    *("attention", "achtung", "atencion", "attenzione", "let op"),
)
"""Looked for loosely, in a sentence that names an allergen."""
SUGGESTION = _phrases(
    r"serv(e|ed|ing|ir|ez|ire|ieren|eer|eren)\b|enjoy|try\b|delici|lovely|tasty|perfe[ck]t|ideal",
    r"(great|good|goes well) (with|on|in)\b|(add|stir|pour|mix|spread|top|sprinkle|whisk)\b(?!:)",
    r"(instead of|alternative|alternativa|alternatief)\b|(with|per) [^.]{0,12}\d+ (ml|cups?)\b",
    r"degust|accompagn|ajoute|verse[rz]|melange[rz]|schmeckt|passt|lecker|geniess|\w*ruhren",
    r"disfrut|acompan|anad[ei]|ottim[oaie]|gusta|aggiung|lekker|heerlijk|voeg|roer\b",
)
"""What to do with the food. Only such a sentence can name an allergen that is not in it."""
CAVEAT = _phrases(
    r"(not|but|although|however|may|pas|mais|nicht|aber|pero|non|ma|niet|maar)\b",
    r"(made|packed|packaged|produced|prepared|processed) (beside|alongside|next to|near|where)",
    r"handl(e|ing)|same (line|room|site|equipment|machine)|factory|facilit",
    r"(fabriqu|conditionn|hergestellt|abgefullt|fabricad|envasad|confezionat|geproduceerd|verpakt)",
)
"""Makes a suggestion more than that: "Not ideal if you react to egg", "Mix packed near nuts"."""
ELSEWHERE = _phrases(
    r"continued (on|over|inside|under)|suite (au dos|au verso|sous)\b|fortsetzung|vervolg\b",
    r"(continua|sigue|segue) (en el|al dorso|sul|a lato)",
    r"(al+erg\w+|ingredient\w*|zutaten)( advice| information)?\W*"
    r"(please )?(see|voir|siehe|ver|vease|vedi|vedere|zie) (\w+\s){0,2}"
    r"(base|side|back|lid|reverse|overleaf|inside|dos|verso|couvercle|ruckseite|deckel|boden"
    r"|dorso|reverso|tapa|retro|coperchio|achterzijde|deksel)\b",
)
"""Says that some of the list, or the allergy advice, is on another face of the pack."""
BOAST = re.compile(r"\b(only|just|simple|natural|real|quality|finest|key|main|\d) ingredients?:")
"""A slogan that looks like a heading. Matched as printed, since a heading has a capital."""
KITCHEN_MEASURE = re.compile(r"(^|, )[\d/½¼]+ ?(g|ml|oz|tbsp|tsp|cups?|el|tl) [a-z]")

OTHER_SECTION = _phrases(
    r"nutri(tion|zional|cional)|typical values|serving|amount per|percent daily|calories",
    r"(dist|mfd|mfg)\b|distribu|(manufactured|produced|packed|made|imported|marketed) (for|by)",
    r"(made|produced|packed) in\b|produc[te] of|certified|best (before|by|if)|use by|sell by",
    r"stor(e|age)\b|keep\b|refrigerate|once opened|shake well|directions|(cooking )?instructions",
    r"suitable for|packaged in|net (wt|weight)|www|https?|questions|guest services|warning|caution",
    r"(valeurs?|informations?|declaration) (nutri|moyenne)|a (conserver|consommer)|conseils?\b",
    r"conserv(er|ation|ar|are|acion|azione|ese)\b|(fabrique|conditionne) (en|par|pour|sous)",
    r"apres ouverture|poids net",
    r"(durchschnittliche )?nahrwert|brennwert|mindestens haltbar|(kuhl|trocken|gekuhlt)\b",
    r"vor (warme|licht|gebrauch)|nach dem offnen|hergestellt (in|fur|von)",
    r"unter schutz|zubereitung:",
    r"(informacion|valor(es)?) (nutri|medio|energ)|consumir|mantener|peso net",
    r"una (vez|volta)|(fabricado|envasado|elaborado) (en|por)|modo de",
    r"(valori|dichiarazione) (nutri|medi)|da consumar|prodotto (in|da)|confezionato",
    r"(gemiddelde )?voedingswaarde|ten minste houdbaar|(koel|droog|gekoeld)\b|bewa(ren|ar)",
    r"na open|verpakt onder|bereiding|energ(y|ie|ia)\b",
)
FOOTNOTE = re.compile(r"\s*[*†‡°¹²^+]")
NOT_FOOD = _phrases(
    r"aqua\b|parfum\b(?! (de|naturel))|fragrance|laureth|dimethicone|phenoxyethanol|c[il1] \d{5}",
    r"cocamido|cetearyl|polyquaternium|petrolatum|paraffinum|butyrospermum|cera alba|linalool",
    r"peg-\d|isothiazolinone|surfactant|tensioactif|tenside|sodium (mono)?fluor|hydrated silica",
    r"shampoo|lip balm|conditioner|toothpaste|body (wash|lotion)|contact with (the )?eyes",
    r"shampoing|champu|dentifric|zahnpasta|tandpasta|duschgel|gel douche|detergent|cleaner",
    r"(soap|savon|seife|jabon|sapone|zeep)\b|do not swallow|ne pas avaler|no ingerir|non ingerire",
)
NOT_FOR_PEOPLE = _phrases(
    r"inactive ingredients|drug facts|external use|usage externe|uso externo|not for human",
    r"crude (protein|fat|fib|ash)|analytical constituents|rohprotein|cendres brutes",
    r"(food|feed|treats?|snacks?) for (adult )?(dogs|cats|puppies|kittens|birds)",
    r"(dog|cat|pet|bird) (food|treat)|(allein|erganzungs)futter|(volledig|aanvullend) diervoeder",
    r"(alimento?|mangime|pienso) compl\w+ (pour|para|per) (chien|chat|perro|gat|cani)",
    r"(constituants|componentes|componenti|bestandteile|bestanddelen) anal[yi]|analytische best",
    r"apply [^.]{0,30}\b(skin|hair|hands|face|lips|scalp|body)\b|(handmade|hand) soap",
    r"massage (\w+ )?(in|on)to (\w+ )?(hair|hands|face|scalp|body)\b",
    r"au(ss|ß|b)erlichen? anwendung|uso esterno|uitwendig gebruik|package leaflet|packungsbeilage",
)
CARRIES_ON = re.compile(
    r"([,;:(\[&/-]|\b(and|or|of|with|that|which|also|other|in|is|was|an?|the|may|not|no|product"
    r"|contains?|see|handles|processes|uses|including|containing|for|from|et|ou|de|des|du|qui"
    r"|utilise|und|oder|von|mit|y|o|que|utiliza|e|di|che|utilizza|en|van|met))\s*$"
)
"""How a row ends when its sentence cannot end there."""
AWAITS_A_VERB = re.compile(r"\b(kann|konnen|kan|kunnen)\b(?!.*(enthalt|bevat))")
"""A German or Dutch warning ends with its verb."""
ABBREVIATION = re.compile(r"\b(min|max|vit|no|st|ca|approx|incl|conc|var|bzw|mind|u|e|l|b|s)\.$")
