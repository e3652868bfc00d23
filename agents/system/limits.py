"""How long we wait for code that is not ours, where it would keep others waiting."""

SECONDS_TO_LOAD = 60.0
SECONDS_A_CALL = 20.0
SECONDS_A_POSITION = 0.02
SECONDS_TO_LEAVE = 2.0


def seconds_for(positions: int) -> float:
    return SECONDS_A_CALL + SECONDS_A_POSITION * positions
