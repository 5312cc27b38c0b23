"""The years in which something can have been built, rebuilt or counted."""

import datetime

_YEARS_AHEAD = 5


def latest_year() -> int:
    """A few years from now, since inventories also list what is still being built."""
    return datetime.date.today().year + _YEARS_AHEAD
