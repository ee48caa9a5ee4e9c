"""Upkeep jobs, the end of a night: lint with safe fixes, and compaction."""

from rawikid.jobs.open_base import OpenBase
from rawikid.jobs.queue.job import Job


def upkeep_turn(base: OpenBase, jobs: list[Job]) -> None:
    def stop() -> bool:
        return base.services.queue.closed or base.closed

    try:
        # The daemon writes to a manual base's wiki only when asked.
        if base.record.compile != "manual" and not base.held:
            findings = base.wiki.lint(base.hashes(), fix=True, background=True, stop=stop)
            fixed = sum(finding.fixed for finding in findings)
            learned = (base.mark("night result") or "").partition("; lint: ")[0]
            result = f"{learned}; lint: {fixed} fixed, {len(findings) - fixed} left"
            base.set_mark("night result", result)
            base.emit("nightly", message=result)
    finally:
        if not stop():
            base.wiki.drop_old_revisions()
            base.projection.compact()
    base.services.queue.finish(jobs)
