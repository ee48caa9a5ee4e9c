"""Fetching a model and making its fast form, once."""
