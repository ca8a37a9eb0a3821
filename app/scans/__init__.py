"""Health profiles, the answer to a scan, and what Premium adds to it."""
