"""Photo in, text out. Nothing here knows of a feature, Flask or the database."""
