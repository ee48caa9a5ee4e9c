"""A person's requests to the wiki: decisions, merging, renaming and excluding sources."""
