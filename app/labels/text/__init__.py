"""Lines of words in, a list and its statements out. Nothing here looks at a pixel."""
