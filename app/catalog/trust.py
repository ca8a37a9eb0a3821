"""Which of a product's revisions to show, and how far to believe it.

Pure decisions. `entries` are one product's revisions, oldest first, and a `viewer` is an author.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from app.catalog.models import Kind, Source, State
from app.catalog.wording import agree

ACCOUNTS_TO_CONFIRM = 2


class Entry(NamedTuple):
    """A revision, with all that bears on believing it."""

    id: int
    text: str
    source: Source
    kind: Kind | None
    confidence: float | None
    confident: bool
    state: State
    created_at: datetime
    allergen_tags: Sequence[str]
    trace_tags: Sequence[str]
    vouched: bool
    reported: bool
    # None for an import, and for an erased user who never confirmed their address.
    author: str | None
    by_account: bool

    @property
    def servable(self) -> bool:
        return self.confident and self.state == State.IN_SERVICE

    @property
    def retired(self) -> bool:
        return self.state == State.RETIRED

    @property
    def imported(self) -> bool:
        return self.source == Source.IMPORT

    def is_by(self, author: str | None) -> bool:
        return author is not None and self.author == author

    def shares_origin(self, other: "Entry") -> bool:
        return self.is_by(other.author) or (self.imported and other.imported)


def choose(entries: Sequence[Entry], viewer: str | None) -> Entry | None:
    """The revision to show. The first servable one stands until a later one earns its place."""
    servable = [entry for entry in entries if entry.servable]
    if not servable:
        standing = [entry for entry in entries if not entry.retired]
        return max(standing, key=lambda entry: (entry.confident, entry.id), default=None)
    shown, since = servable[0], 1
    for position, entry in enumerate(servable[1:], 2):
        if _replaces(entry, shown, servable, servable[since:], viewer):
            shown, since = entry, position
    return shown


def _replaces(
    entry: Entry,
    shown: Entry,
    servable: Sequence[Entry],
    since_shown: Sequence[Entry],
    viewer: str | None,
) -> bool:
    if entry.imported:
        return shown.imported
    if entry.vouched:
        return True
    if agree(entry.text, shown.text):
        # The same list, perhaps with fewer misread letters.
        if shown.imported or shown.vouched or entry.text == shown.text:
            return False
        sharper = entry.by_account and (entry.confidence or 0) > (shown.confidence or 0)
        earlier = servable[: servable.index(entry)]
        return entry.is_by(viewer) or (sharper and not is_confirmed(shown, earlier, None))
    # Only newer support counts, or one stranger could bring back an old recipe.
    if is_confirmed(entry, since_shown, viewer):
        return True
    return entry.is_by(shown.author) and not is_confirmed(shown, servable, None)


def is_confirmed(entry: Entry, entries: Sequence[Entry], viewer: str | None) -> bool:
    """Two accounts, an import or an operator stand behind this list, or the viewer read it."""
    accounts = set()
    for other in entries:
        if other.servable and agree(other.text, entry.text):
            if other.imported or other.vouched or other.is_by(viewer):
                return True
            if other.by_account:
                accounts.add(other.author)
    return len(accounts) >= ACCOUNTS_TO_CONFIRM


def is_reported(entry: Entry, entries: Sequence[Entry], viewer: str | None) -> bool:
    """An open report on a product is escaped only by another list, confirmed and from elsewhere."""
    doubted = [other for other in entries if other.reported or other.state == State.OUT_OF_SERVICE]
    if any(other.shares_origin(entry) or agree(other.text, entry.text) for other in doubted):
        return True
    return bool(doubted) and not is_confirmed(entry, entries, viewer)


def original(entry: Entry, entries: Sequence[Entry]) -> Entry:
    """The first good read of this list. Reports gather there, whichever copy was on show."""
    if entry.imported:
        return entry
    good = (other for other in entries if other.confident and not other.retired)
    return next((other for other in good if agree(other.text, entry.text)), entry)


def kind_of(text: str, confident: bool, author: str, entries: Sequence[Entry]) -> Kind:
    """What a read adds. A blurry one confirms and corrects nothing, nor does a second try."""
    good = [entry for entry in entries if entry.confident]
    if any(entry.is_by(author) and agree(entry.text, text) for entry in good):
        return Kind.REPEAT
    if all(entry.retired for entry in entries):
        return Kind.NEW
    if not confident:
        return Kind.REPEAT
    servable = [entry for entry in good if entry.servable]
    if not servable:
        return Kind.IMPROVEMENT
    confirms = any(agree(entry.text, text) for entry in servable)
    return Kind.CONFIRMATION if confirms else Kind.CORRECTION
