"""What spans features: the frame of every page, the public pages, and the account."""
