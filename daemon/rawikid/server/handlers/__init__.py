"""One handler for each request. Importing a module here enters its handlers into `ROUTES`."""

from rawikid.server.handlers import (
    bases,
    bots,
    browsing,
    creation,
    curation,
    daemon,
    diagnosis,
    questions,
    saving,
    status,
    tasks,
    wiki,
    work,
)
from rawikid.server.routes import ROUTES

__all__ = [
    "ROUTES", "bases", "bots", "browsing", "creation", "curation", "daemon", "diagnosis",
    "questions", "saving", "status", "tasks", "wiki", "work",
]  # fmt: skip
