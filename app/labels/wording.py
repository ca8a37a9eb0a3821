"""The phrases by which a pack's parts are known."""

import re

HEADING = re.compile(r"\b(ingr[eé]di[eë]nt(s|es|i|en)?|zutaten)\s*:", re.I)
CONTAINS = re.compile(r"(contains|contient|enthält|contiene|bevat)\b", re.I)
WARNING = re.compile(r"may (also )?contain|traces|facility|factory|spuren|tra[zc]|sporen", re.I)
