"""What the items of a sentence do to each other, and what is wrong with it."""
