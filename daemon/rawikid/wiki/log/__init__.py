"""log.md, what it says of each source, and the changes not yet in it."""
