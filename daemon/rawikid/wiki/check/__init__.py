"""The checks of a proposed claim against its sources: quotations, figures and meaning."""
