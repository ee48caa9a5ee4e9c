"""One finding in the place of many that have the same cause."""

import re

from msgspec.structs import replace

from rawiki.protocol.wiki import Finding

# Fewer than this are quicker to go through one by one.
_FEWEST = 5
_TARGET = re.compile(r"The link (?:\[\[)?(.+?)(?:\]\])? leads nowhere\.")


def grouped(findings: list[Finding]) -> list[Finding]:
    """Links with no known mend are grouped by their target, and the rest of them by its folder."""
    for cause_of, what in ((_target, "to it"), (_folder, "into {}/")):
        causes: dict[str, list[Finding]] = {}
        for finding in findings:
            if cause := cause_of(finding):
                causes.setdefault(cause, []).append(finding)
        changed: dict[Finding, Finding | None] = {}
        for cause, (first, *others) in causes.items():
            if len(others) + 1 >= _FEWEST:
                files = len({one.path for one in (first, *others)})
                more = f"So do {len(others)} more links {what.format(cause)}, in {files} files."
                changed |= dict.fromkeys(others)
                changed[first] = replace(first, message=f"{first.message} {more}")
        findings = list(filter(None, (changed.get(one, one) for one in findings)))
    return findings


def _target(finding: Finding) -> str:
    is_open = not (finding.fix or finding.fixed or finding.replacement)
    found = _TARGET.fullmatch(finding.message) if is_open else None
    return found[1].partition("#")[0] if found else ""


def _folder(finding: Finding) -> str:
    return _target(finding).rpartition("/")[0].lstrip("./")
