"""Taking rows back: withdraw, expire, prune, rename and erase, all through `retract`."""
