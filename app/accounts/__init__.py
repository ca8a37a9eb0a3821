"""Users, anonymous devices, their tokens, and signing in."""
