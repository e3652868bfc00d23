"""What every player sees happen: each kind of event's name, and then the names of its details."""

EVENTS = (
    ("placed", "place", "count"),
    ("traded", "count"),
    ("threw", "source", "place", "attack", "defence", "lost", "destroyed"),  # Dice are digits, the highest first.
    ("fought", "source", "place", "lost", "destroyed"),
    ("conquered", "place"),
    ("moved", "source", "place", "count"),
    ("drew",),
    ("received", "count"),
    ("felled", "player", "count"),  # The count is of the cards taken.
    *((name, "player") for name in ("offered", "accepted", "declined", "renounced", "parted", "lapsed", "dissolved")),
)
PLACED, TRADED, THREW, FOUGHT, CONQUERED, MOVED, DREW, RECEIVED, FELLED = range(9)
OFFERED, ACCEPTED, DECLINED, RENOUNCED, PARTED, LAPSED, DISSOLVED = range(9, len(EVENTS))
