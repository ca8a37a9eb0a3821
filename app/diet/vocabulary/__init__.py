"""The names and rules in app/diet/data, loaded once."""
