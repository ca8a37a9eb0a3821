"""Pixels in, lines of words out. Nothing here knows what a word means."""
