"""A web page that a browser saved as one file."""

from rawikid.sources.extract.mail import saved_page as extract

__all__ = ["extract"]
