"""The rawiki client."""
