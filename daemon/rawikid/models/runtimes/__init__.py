"""The ways to run a model: exported, as published, or on a server."""
