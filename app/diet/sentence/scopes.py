"""How far "contains" and "may contain" reach within a sentence."""

from app.diet.item.mentions import Stance
from app.diet.parser import Node
from app.diet.vocabulary.meanings import Kind


def set_stances(sentence: list[Node]) -> None:
    """Carry each statement to the end of its bracket, or of the allergens that it names."""
    stances = [Stance.LISTED]  # the one that is open at each depth
    warned: list[Node] = []
    for node in sentence:
        item = node.item
        del stances[node.depth + (node.before != "(") or 1 :]
        stances += stances[-1:] * (node.depth + 1 - len(stances))
        stance = stances[-1]
        if stance is not Stance.LISTED and node.before in (",", ";", ".") and item.is_food:
            ends_names = item.names_only and Kind.AND in item.kinds and node.after == "."
            if not (item.allergens_only or ends_names) or node.before == ".":
                stance = Stance.LISTED
                # The list has resumed, and nothing shows where: "may contain nuts, milk, sugar".
                while warned:
                    warned.pop().stance = Stance.UNSURE
            elif stance is Stance.WARNED and (Kind.FORM in item.kinds or node.percent):
                stance = Stance.UNSURE
            elif stance is Stance.WARNED:
                warned.append(node)
        node.stance = stance
        mid_list = node.before in (",", ";") and node.after == "," and stance is Stance.LISTED
        if item.opens is Stance.WARNED and mid_list and item.is_food:
            # What follows "rice, may contain nuts," could be the next ingredient.
            stances[-1] = Stance.UNSURE
        else:
            stances[-1] = item.opens or stance
