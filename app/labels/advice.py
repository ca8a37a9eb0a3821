"""What to tell someone whose photo was not good enough."""

NO_LIST = (
    "We found no ingredient list. Photograph the part of the pack headed “Ingredients”, "
    "close up and in good light."
)
MOVE_CLOSER = "Some words are hard to read. Move closer, hold still and flatten the pack."
WHOLE_LIST = "The list may be cut off. Include all of it, from its heading to a little below it."
GLARE = "Part of the label is hidden. Tilt the pack to avoid the glare, and keep fingers clear."
NOT_FOOD = "This does not read like a food’s ingredients in a language that we know."
