"""From a label's reading, its tags and a person's needs to findings."""
