"""What a person asks of the wiki: decisions, merging and renaming, and keeping sources out."""
