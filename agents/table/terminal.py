"""The same games and hints in a terminal. Each move is saved as it is made, so a player can leave at any time."""

import contextlib
import os

from agents.games.adapter import Data, Refusal, all_mistakes
from agents.games.catalogue import KITS
from agents.games.texts import LANGUAGES, Texts
from agents.games.typos import folded, nearest, vocabulary
from agents.system.console import console, say, show_table
from agents.table import options
from agents.table.host import Host

_MOVES_HINTED = 4
_MISTAKES_SHOWN = 3


def chosen_texts(host: Host) -> Texts:
    with host.database.transaction() as db:
        chosen = options.load(db).language
    own = (os.environ.get("LC_ALL") or os.environ.get("LANG") or "")[:2]
    return Texts(chosen or (own if own in LANGUAGES else "en"))


class Terminal:
    def __init__(self, host: Host, game_id: int) -> None:
        self._host, self._text = host, chosen_texts(host)
        saved = host.load(game_id)
        self._game = host.show(saved)
        self._last_asked: int | None = None
        names = [self._name(seat) for seat in saved.seats]
        self._names = [
            f"{name} {names[:seat].count(name) + 1}" if names.count(name) > 1 else name
            for seat, name in enumerate(names)
        ]
        make_adapter = KITS[saved.adapter.game.id].terminal
        assert make_adapter
        self._adapter = make_adapter(saved.adapter.game, self._text, self._names)

    def play(self) -> None:
        title = f"{self._game['title']}: {', '.join(self._names)}"
        say(f"{title}\n{self._adapter.rules_text()}\n{self._adapter.help_text()}")
        for name, seat in zip(self._names, self._game["seats"], strict=True):
            if seat["gone"]:
                say(f"{self._text('game.gone', name=name)} ({seat['why_gone']})")
        try:
            while self._game["mover"] is not None:
                self._take_a_step()
        except (EOFError, KeyboardInterrupt) as stop:
            with contextlib.suppress(OSError):  # The terminal may be gone.
                say(f"\n{self._text('terminal.saved')}")
            if isinstance(stop, KeyboardInterrupt):
                raise
        else:
            self._show_ending()

    def _take_a_step(self) -> None:
        game, host = self._game, self._host
        at, mover = (game["id"], game["version"]), game["mover"]
        forced_move, is_agent = game["formality"], "agent" in game["seats"][mover]
        try:
            saved, earned = (host.advance(*at), []) if is_agent else host.move(*at, forced_move or self._ask())
            self._game = host.show(saved)
        except Refusal as refusal:
            if is_agent and refusal.code != "stale":
                raise
            say(
                f"{str(refusal)[:1].upper()}{str(refusal)[1:]}."
                if self._text.language == "en"
                else f"{self._text(f'error.{refusal.code}')} ({refusal})"
            )
            self._game = host.show(host.load(game["id"]))
            return
        self._tell([line for line in self._game["log"] if line["number"] >= game["version"]], game["position"])
        for goal in earned:
            feat = self._text(f"achievement.{goal['feat']}", goal=goal["goal"])
            say(self._text("achievement.earned", name=goal["by"], feat=feat))

    def _tell(self, lines: list[Data], before: Data) -> None:
        for line in lines:
            told = filter(None, (self._adapter.situation(before), self._adapter.move_text(line["move"])))
            say(f"{self._names[line['seat']]}: {' - '.join(told)}")

    def _change_seats(self) -> None:
        """Where hands are secret, clear one person's hand from the screen before showing the next one's."""
        game = self._game
        secret = game["position"].get("secret")
        if (secret or "hand" in game["position"]) and self._last_asked not in (None, game["mover"]):
            console().clear()
            self._tell(game["log"], game["position"])
        shared = sum("player" in seat for seat in game["seats"]) > 1
        if shared and (secret or game["position"].get("hand")) and self._last_asked != game["mover"]:
            say(self._text("terminal.hand_over", name=self._names[game["mover"]]))
            input()
        self._last_asked = game["mover"]

    def _ask(self) -> Data:
        game = self._game
        self._change_seats()
        say()
        self._adapter.print_position(game["position"], game["scores"])
        while True:
            print(f"{self._names[game['mover']]}> ", end="", flush=True)
            typed = folded(input()[:200])
            if not typed:
                continue
            commands = vocabulary("hint", "help", "quit")
            # Try a move before a misspelt command, so that "end the turn" is not taken for the German "ende".
            exact = any(typed == folded(word) for word, _ in commands)
            if not exact and (move := self._adapter.read_move(typed, game["position"])):
                return move
            match nearest(typed.split()[0], commands):
                case "quit" if " " not in typed:
                    raise EOFError
                case "hint":
                    self._show_hint(self._host.hint(game["id"], game["version"]))
                case "help":
                    say(self._adapter.help_text())
                case _:
                    say(self._text("terminal.puzzled"))

    def _show_hint(self, hint: Data) -> None:
        unit, moves = hint["unit"], hint["moves"][:_MOVES_HINTED]
        columns = {
            key: self._text(f"coach.{name}") for key, name in (("value", unit), ("cost", "cost")) if key in moves[0]
        }
        rows = (
            [self._adapter.move_text(ranked["move"]), *(self._amount(ranked[key], unit) for key in columns)]
            for ranked in moves
        )
        show_table([self._text("coach.move"), *columns.values()], rows, bold_rows=1)
        if plan := moves[0].get("plan"):
            say(self._text("coach.plan", plan=self._adapter.move_text(plan), chance=f"{plan['chance']:.0%}"))
        if why := moves[0].get("why"):
            say(" ".join(why["words"][self._text.language]))
        if hint.get("decided"):
            say(self._text(f"coach.decided.{unit}"))
        elif "cost" not in columns:
            say(self._text("coach.estimates"))
        elif hint.get("solving") and unit == "points":
            say(self._text("coach.solving"))
        if hint.get("estimated"):
            say(self._text("coach.estimated"))

    def _show_ending(self) -> None:
        game, text = self._game, self._text
        say()
        self._adapter.print_position(game["position"], game["scores"])
        winners, score = ", ".join(self._names[seat] for seat in game["winners"]), max(game["scores"])
        key = "game.alone" if len(self._names) == 1 else "game.won" if len(game["winners"]) == 1 else "game.shared"
        say(text(game["position"].get("ending", key), **game["position"].get("prompt", {}), name=winners, score=score))
        with self._host.database.transaction() as db:
            coached = options.load(db).coach and game["coached"]
        reviews = self._host.review(game["id"])["seats"] if coached else []
        for name, seat, review in zip(self._names, game["seats"], reviews, strict=False):
            for slip in all_mistakes(review)[:_MISTAKES_SHOWN] if "player" in seat else ():
                made, better = (self._adapter.move_text(slip[key]) for key in ("move", "better"))
                told = text("terminal.mistake", move=made, better=better, cost=self._amount(slip["cost"], slip["unit"]))
                say(f"{name}: {self._adapter.situation(slip['position'])} - {told}")
                for move, why in ((made, slip["why"]), (better, slip["why_better"])):
                    say(f"    {move}: {' '.join(why['words'][text.language])}")

    def _name(self, seat: Data) -> str:
        key = f"agent.{seat.get('agent')}"
        if "left" in seat:
            return self._text("seats.stand_in", name=seat["name"])
        return self._text(key) if key in self._text else seat["name"]

    def _amount(self, value: float, unit: str) -> str:
        return (f"{value:.1f}" if unit == "points" else f"{value:.1%}").replace(".", self._text("terminal.decimal"))
