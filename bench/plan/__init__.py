"""Fitting and judging the plan of a wiki."""
