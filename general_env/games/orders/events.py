"""What both players see happen, beside the moves."""

EVENTS = (
    ("round", "count"),
    ("passed",),
    ("drew", "count"),
    ("initiative",),
    ("entered", "place", "count"),
    ("threw", "misses", "singles", "doubles", "hits"),
    ("lost", "place", "count"),
    ("signals_gained",),
    ("signals_lost",),
    ("returned", "place", "count"),
    ("none_landed", "place"),
)
ROUND, PASSED, DREW, INITIATIVE, ENTERED, THREW, LOST, SIGNALS_GAINED, SIGNALS_LOST, RETURNED, NONE_LANDED = range(
    len(EVENTS)
)
