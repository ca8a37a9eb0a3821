"""Products and their ingredient lists. The catalogue gives texts and doubts, never verdicts."""
