"""Index the words of each product's name and brand.

On SQLite, a later migration that rebuilds `products` drops these triggers and must restore them.
"""

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    if op.get_bind().dialect.name == "postgresql":
        op.execute(
            "CREATE INDEX product_search ON products"
            " USING gin (array_to_tsvector(string_to_array(words, ' ')))"
        )
        return
    fill = "INSERT INTO product_search (rowid, words)"
    add = f"{fill} VALUES (CAST(new.barcode AS INTEGER), new.words);"
    op.execute(
        "CREATE VIRTUAL TABLE product_search USING fts5"
        "(words, content='', tokenize=ascii, prefix='1 2 3 4', detail=none, columnsize=0)"
    )
    op.execute(
        "CREATE VIRTUAL TABLE product_search_terms USING fts5vocab(product_search, instance)"
    )
    op.execute(f"{fill} SELECT CAST(barcode AS INTEGER), words FROM products ORDER BY 1")
    op.execute(f"CREATE TRIGGER product_search_insert AFTER INSERT ON products BEGIN {add} END")
    op.execute(
        "CREATE TRIGGER product_search_update AFTER UPDATE OF words ON products BEGIN"
        " INSERT INTO product_search (product_search, rowid, words)"
        f" VALUES ('delete', CAST(old.barcode AS INTEGER), old.words); {add} END"
    )


def downgrade() -> None:
    if op.get_bind().dialect.name == "postgresql":
        op.execute("DROP INDEX product_search")
        return
    op.execute("DROP TRIGGER product_search_insert")
    op.execute("DROP TRIGGER product_search_update")
    op.execute("DROP TABLE product_search_terms")
    op.execute("DROP TABLE product_search")
