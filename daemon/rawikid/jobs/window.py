"""When the nightly window is open, and which night a moment belongs to."""

import datetime

import msgspec

from rawikid.settings import NightlySettings

_DAY = datetime.timedelta(days=1)
# A clock change can swallow a short window, which then keeps up to this much of its length.
_SHORTEST = datetime.timedelta(hours=1)
# A mark further ahead than a change of time zone explains was made by a wrong clock.
_FURTHEST_AHEAD = datetime.timedelta(days=1)


class Night(msgspec.Struct, frozen=True):
    """One opening of the window, named for the local date on which it opens."""

    date: datetime.date
    opens: float
    closes: float

    def is_marked(self, mark: str | None) -> bool:
        """Whether `mark`, the date of the last night done, covers this one."""
        if mark is None:
            return False
        return self.date <= datetime.date.fromisoformat(mark) <= self.date + _FURTHEST_AHEAD


def night_on(date: datetime.date, settings: NightlySettings) -> Night:
    opens = datetime.datetime.combine(date, settings.opens)
    closes = datetime.datetime.combine(date, settings.closes)
    if closes < opens:
        closes += _DAY
    least = min(closes - opens, _SHORTEST).total_seconds()
    return Night(date, opens.timestamp(), max(closes.timestamp(), opens.timestamp() + least))


def last_night(now: float, settings: NightlySettings) -> Night:
    """The night whose window opened last. It may be open still."""
    today = datetime.date.fromtimestamp(now)
    night = night_on(today, settings)
    return night if night.opens <= now else night_on(today - _DAY, settings)


def next_night(now: float, settings: NightlySettings) -> Night:
    return night_on(last_night(now, settings).date + _DAY, settings)
