"""One item, the words between two punctuation marks: from its spelling to what it says."""
