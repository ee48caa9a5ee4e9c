"""The daemon's log: JSON lines in a rotated file."""

import logging
import sys
from logging.handlers import RotatingFileHandler
from pathlib import Path

import structlog
from structlog.processors import JSONRenderer, TimeStamper, add_log_level, format_exc_info
from structlog.stdlib import ProcessorFormatter

from rawikid.settings import MEGABYTE, LogSettings


def configure_logs(file: Path, settings: LogSettings) -> None:
    stamped: list[structlog.typing.Processor] = [add_log_level, TimeStamper("iso", utc=False)]
    structlog.configure(
        [structlog.stdlib.filter_by_level, *stamped, ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
    )
    rotated = RotatingFileHandler(
        file,
        maxBytes=settings.max_mb * MEGABYTE,
        backupCount=settings.keep,
        encoding="utf-8",
        errors="backslashreplace",
        delay=True,
    )
    handlers: list[logging.Handler] = [rotated]
    if sys.stderr.isatty():
        handlers.append(logging.StreamHandler())
    render = [ProcessorFormatter.remove_processors_meta, format_exc_info]
    formatter = ProcessorFormatter(
        processors=[*render, JSONRenderer(ensure_ascii=False)],  # type: ignore[list-item]
        foreign_pre_chain=stamped,
    )
    for handler in handlers:
        handler.setFormatter(formatter)
    logging.raiseExceptions = False  # on a full disk, a line is dropped
    logging.basicConfig(handlers=handlers, level=logging.WARNING, force=True)
    logging.getLogger("rawikid").setLevel(settings.level.upper())
    logging.captureWarnings(True)
