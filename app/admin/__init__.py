"""The operator's console and commands."""
