"""The articles on disk, and what is kept in memory to find them."""
