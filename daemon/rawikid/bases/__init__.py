"""Bases, their owners and their folders."""
