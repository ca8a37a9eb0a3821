from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum

from sqlalchemy import (
    ColumnElement,
    Dialect,
    ForeignKey,
    Text,
    TypeDecorator,
    and_,
    event,
)
from sqlalchemy.engine.default import DefaultExecutionContext
from sqlalchemy.ext.hybrid import hybrid_property
from sqlalchemy.orm import Mapped, mapped_column

from app.catalog import fulltext
from app.catalog.names import search_words
from app.core import clock
from app.core.database import Model, sparse_index


class Source(StrEnum):
    CONTRIBUTION = "contribution"
    IMPORT = "import"


class State(StrEnum):
    IN_SERVICE = "in_service"
    OUT_OF_SERVICE = "out_of_service"
    RETIRED = "retired"


class Kind(StrEnum):
    """What a read added to the revisions before it."""

    NEW = "new"
    IMPROVEMENT = "improvement"
    CONFIRMATION = "confirmation"
    CORRECTION = "correction"
    REPEAT = "repeat"


class Tags(TypeDecorator[Sequence[str]]):
    """Tags such as `en:milk`, stored as the export writes them: with commas between."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Sequence[str] | None, dialect: Dialect) -> str:
        return ",".join(value or ())

    def process_result_value(self, value: str | None, dialect: Dialect) -> Sequence[str]:
        return tuple(value.split(",")) if value else ()


def _words_of_new(context: DefaultExecutionContext) -> str:
    values = context.get_current_parameters()  # type: ignore[no-untyped-call]
    return search_words(values["name"], values["brand"])


class Product(Model):
    __tablename__ = "products"

    barcode: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(default="")
    brand: Mapped[str] = mapped_column(default="")
    # An import may change a name that an import gave, and no other.
    named_by_import: Mapped[bool] = mapped_column(default=False)
    # What the full-text index holds, so that both databases split and fold words alike.
    words: Mapped[str] = mapped_column(Text, default=_words_of_new)

    def offer_name(self, name: str, brand: str, *, by_import: bool) -> None:
        """Fill in what is blank. Only an import's newer name replaces anything: its older one."""
        if by_import and (self.named_by_import or not (self.name or self.brand)):
            named = name or self.name, brand or self.brand
        else:
            named, by_import = (self.name or name, self.brand or brand), False
        if named != (self.name, self.brand):
            self.name, self.brand = named
            self.named_by_import = by_import
            self.words = search_words(*named)


event.listen(Product.__table__, "after_create", fulltext.create)
event.listen(Product.__table__, "after_drop", fulltext.drop)


class Authored:
    """Who made a row. One that a device made keeps `device_id` after its owner claims it."""

    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    device_id: Mapped[int | None] = mapped_column(ForeignKey("devices.id"))
    # Stands in for an erased account. It is random and differs for each product, so it can tell
    # one author from another there, and can link nothing else.
    former_account: Mapped[str | None]


class Revision(Authored, Model):
    """One ingredient list for a product. Its text never changes, and it is never deleted."""

    __tablename__ = "revisions"
    __table_args__ = (
        sparse_index("revisions", "user_id"),
        sparse_index("revisions", "device_id"),
        sparse_index("revisions", "kind", "id"),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    barcode: Mapped[str] = mapped_column(ForeignKey("products.barcode"), index=True)
    text: Mapped[str] = mapped_column(Text)
    source: Mapped[Source]
    # An import has no kind and no confidence, and counts as confident.
    kind: Mapped[Kind | None]
    confidence: Mapped[float | None]
    confident: Mapped[bool] = mapped_column(default=True)
    allergen_tags: Mapped[Sequence[str]] = mapped_column(Tags, default=())
    trace_tags: Mapped[Sequence[str]] = mapped_column(Tags, default=())
    state: Mapped[State] = mapped_column(default=State.IN_SERVICE)
    created_at: Mapped[datetime] = mapped_column(default=clock.now)
    vouched_at: Mapped[datetime | None]

    @hybrid_property
    def servable(self) -> bool:
        return self.confident and self.state == State.IN_SERVICE

    @servable.inplace.expression
    @classmethod
    def _servable(cls) -> ColumnElement[bool]:
        return and_(cls.confident, cls.state == State.IN_SERVICE)


class Report(Authored, Model):
    """Someone's word that a revision is wrong. It is open until an operator decides."""

    __tablename__ = "reports"
    __table_args__ = (sparse_index("reports", "user_id"), sparse_index("reports", "device_id"))

    id: Mapped[int] = mapped_column(primary_key=True)
    revision_id: Mapped[int] = mapped_column(ForeignKey("revisions.id"), index=True)
    reason: Mapped[str] = mapped_column(Text)
    created_at: Mapped[datetime] = mapped_column(default=clock.now)
    closed_at: Mapped[datetime | None]
