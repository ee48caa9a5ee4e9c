"""The release number, shared by the client and the daemon."""

__version__ = "0.2.0"

RESTART_ADVICE = "Run `rawiki daemon stop`; the next command starts the installed release."


def is_older(release: str, other: str) -> bool:
    def numbers(version: str) -> list[int]:
        return [int(part) for part in version.split(".") if part.isdecimal() and len(part) < 9]

    return numbers(release) < numbers(other)
