"""The vectors, and finding the nearest."""
