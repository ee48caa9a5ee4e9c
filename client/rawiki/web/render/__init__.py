"""Pure functions from untrusted text to safe HTML."""
