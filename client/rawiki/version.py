"""The release number, shared by the client and the daemon."""

__version__ = "0.1.0"
