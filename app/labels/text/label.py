"""One way to take a pack: a chosen ingredient list, and the statements that go with it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from app.labels.read import Vocabulary
from app.labels.text.layout import Row
from app.labels.text.lists import IngredientList, find_lists
from app.labels.text.passage import Passage
from app.labels.text.sentences import Kind, Page, Sentence
from app.labels.text.statements import find_statements

ROWS_WATCHED = 5


@dataclass(frozen=True)
class Label:
    page: Page
    chosen: IngredientList
    others: Sequence[IngredientList]
    vocabulary: Vocabulary

    @property
    def listed(self) -> Passage:
        return self.chosen.passage

    @cached_property
    def statements(self) -> list[Sentence]:
        return find_statements(self.page, self.chosen, self.others, self.vocabulary)

    @cached_property
    def all_print(self) -> str:
        """Everything on the pack but its lists' headings, folded."""
        return " ".join(sentence.passage.folded for column in self.page for sentence in column)

    @property
    def watched_rows(self) -> list[Row]:
        """The list's rows and the next few, where warnings are mostly printed."""
        below = self.listed.between(self.listed.last, len(self.listed.column)).rows
        return list(dict.fromkeys([*self.listed.rows, *below[:ROWS_WATCHED]]))

    @property
    def languages(self) -> list[str]:
        """The list's own, and at most one more."""
        return list(dict.fromkeys(each.language for each in (self.chosen, *self.others)))[:2]

    @property
    def warnings(self) -> list[Passage]:
        """The statements that can only make a verdict worse."""
        return [each.passage for each in self.statements if each.kind is not Kind.FREE_FROM]

    @property
    def passages(self) -> list[Passage]:
        """All that must have been read whole."""
        return [self.listed, *self.warnings]


def find_labels(page: Page, vocabulary: Vocabulary) -> list[Label]:
    """A label for each list that could be the main one, as a slogan about ingredients cannot."""
    lists = find_lists(page, vocabulary)
    most = max((each.food for each in lists), default=0)
    return [
        Label(page, chosen, [other for other in lists if other is not chosen], vocabulary)
        for chosen in lists
        if chosen.food >= most / 2
    ]
