"""Benchmarks and long trials. docs/benchmarks.md says how to run each."""
