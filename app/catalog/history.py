"""A product's history page: each revision beside the list on show."""

from dataclasses import dataclass

from app.accounts.caller import Caller
from app.catalog import authors, trust
from app.catalog.listing import entries
from app.catalog.trust import Entry
from app.catalog.wording import words_missing


@dataclass(frozen=True, slots=True)
class Compared:
    revision: Entry
    shown: Entry | None
    confirmed: bool

    @property
    def is_shown(self) -> bool:
        return self.revision == self.shown

    @property
    def added(self) -> list[str]:
        return words_missing(self.revision.text, self.shown.text) if self.shown else []

    @property
    def dropped(self) -> list[str]:
        return words_missing(self.shown.text, self.revision.text) if self.shown else []


def compared_history(barcode: str, caller: Caller) -> list[Compared]:
    """A product's revisions, newest first, beside the one that this caller is shown."""
    held = entries(barcode)
    shown = trust.choose(held, authors.viewer(caller))
    return [
        Compared(entry, shown, entry.servable and trust.is_confirmed(entry, held, None))
        for entry in reversed(held)
    ]
