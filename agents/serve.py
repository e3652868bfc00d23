"""Let an agent play under another referee: read positions as lines of JSON, and answer each with a move."""

import os
import sys
from collections.abc import Sequence

from agents.lookup.resolving import agent_for, game_for
from agents.players.batches import generators, seed_global_generators
from agents.programs.link import as_line
from agents.programs.serving import Player
from agents.system.cli import Parser, number, output_to_stderr, run
from general_env.errors import whole_number


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("serve", __doc__)
    parser.add_argument("agent", metavar="AGENT", help="a name such as heuristic, a run folder, or FILE.py")
    parser.add_game()
    parser.add_argument("--seed", metavar="S", type=number, default=0, help="of the agent's own draws (default: 0)")
    args = parser.read(argv)
    game, seed = game_for([args.agent], args.env, args.rules, args.players), whole_number("--seed", args.seed, 0)
    is_fixed = any(flag is not None for flag in (args.env, args.rules, args.players))
    player = Player(lambda game: agent_for(args.agent, game), game, is_fixed, generators(seed)[1])
    seed_global_generators(seed)
    with os.fdopen(os.dup(1), "wb") as answers, output_to_stderr():
        for line in sys.stdin.buffer:
            if not line.isspace() and (answer := player.answer(line)):
                answers.write(as_line(answer))
                answers.flush()


if __name__ == "__main__":
    run(main)
