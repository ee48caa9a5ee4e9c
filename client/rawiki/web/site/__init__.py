"""The wiki as static pages, which work from a file."""

from rawiki.web.site.export import Site, export_site

__all__ = ["Site", "export_site"]
