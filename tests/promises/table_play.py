"""Plays at a table, shared or not, for the recorders and the tests."""

import contextlib

PUBLIC_URL = "https://table.example.org"  # Only the links name it, so that they hold no port, which would change.


def any_move(game, rng):
    """A person's move at the table."""
    position = game["position"]
    if "choices" in position:
        moves = [choice["move"] for choice in position["choices"] if choice["move"]["action"] != "back"]
    else:
        moves = [{"record": box} for box in position["offers"]] + [{"hold": [0, 2]}] * 3 * position["can_throw"]
    return moves[rng.integers(len(moves))]


@contextlib.contextmanager
def visitors_of(table, links):
    """A client for each name in `links`, which gives their tokens."""
    with contextlib.ExitStack() as stack:
        yield {name: stack.enter_context(type(table)(table.port, token=token)) for name, token in links.items()}


def play_on(visitors, number, rng, until=lambda game: False):
    """Play a game to its end, or until a person is to move who sees that `until` holds. Gives the game as last seen.

    People make random moves, each through their own link.
    """
    host, path = visitors["host"], f"games/{number}"
    by_name = {name: visitor for name, visitor in visitors.items() if name != "host"}
    game = host.ask(path)
    while game["mover"] is not None:
        seat = game["seats"][game["mover"]]
        if "agent" in seat and by_name:  # At a shared table, agents move unasked.
            game = host.ask(f"{path}/next?after={game['version']}")
        elif "agent" in seat:
            game = host.ask(f"{path}/advance", {"version": game["version"], "skip": True})
        else:
            mover = by_name.get(seat["name"], host)
            if game["mover"] not in game["yours"]:
                game = mover.ask(path)
            if until(game):
                break
            game = mover.move(game, **(game["formality"] or any_move(game, rng)))
    return game


def answer_to(visitors, request):
    """The status of a request, and its JSON or else its text."""
    visitor, path, body = visitors[request.get("visitor", "host")], request["path"], request["body"]
    response = visitor.get(path) if body is None else visitor.post(path, json=body)
    is_json = response.headers.get("content-type") == "application/json"
    return response.status_code, response.json() if is_json else response.text
