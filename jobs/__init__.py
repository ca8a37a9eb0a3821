"""The schedule, the RQ wiring, and one thin entry per job."""
