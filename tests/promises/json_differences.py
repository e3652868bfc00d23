"""Compares JSON with what a release gave."""

import pytest


def differences(now, then, *, values=True, loose=(), where=""):
    """Where JSON falls short of the release's. Keys may have been added.

    Lists under the keys in `loose` may have grown, or changed their order. Without `values`, types alone count.
    """
    kinds = [float if type(value) is int and not values else type(value) for value in (now, then)]
    if kinds[0] is not kinds[1]:
        yield f"{where} was {then!r:.80}, and is {now!r:.80}"
    elif isinstance(then, dict):
        for key in then:
            if key not in now:
                yield f"{where}/{key} is gone"
            elif key != "better":  # A review names any of the moves that tie for the best.
                yield from differences(now[key], then[key], values=values, loose=loose, where=f"{where}/{key}")
    elif isinstance(then, list) and (where.endswith(loose) or not values):
        for item in then:
            if all(any(differences(other, item, values=values, loose=loose, where=where + "/*")) for other in now):
                yield f"{where} has nothing like {item!r:.200}"
    elif isinstance(then, list) and len(now) == len(then):
        for index, pair in enumerate(zip(now, then, strict=True)):
            yield from differences(*pair, loose=loose, where=f"{where}/{index}")
    elif values and now != (pytest.approx(then, abs=1e-4) if isinstance(then, float) else then):
        yield f"{where} was {then!r:.80}, and is {now!r:.80}"
