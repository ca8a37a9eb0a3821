"""The production entry point."""

import sys

from app.core.errors import Refusal
from app.core.schema import init_migrations
from app.factory import create_production_app, get_ready_to_serve

try:
    app = create_production_app()
except Refusal as refusal:
    sys.exit(f"munchable: {refusal}")
init_migrations(app)
get_ready_to_serve()
