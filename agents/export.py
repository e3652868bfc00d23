"""Write a trained agent as an ONNX model, which plays without torch."""

from collections.abc import Sequence

from agents.interop.extras import require_extra
from agents.lookup.names import kind_of
from agents.lookup.resolving import agent_for, game_for
from agents.system.cli import Parser, run
from agents.system.console import notice, say
from agents.system.files import make_folder, require_replaceable, write_atomically, writing_to
from agents.system.signals import stopping_on_signals
from general_env.errors import UserError
from general_env.settings.text import user_path


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("export", __doc__)
    parser.add_argument("agent", metavar="AGENT", help="a run folder, or a shipped network such as ppo")
    parser.add_game()
    parser.add_argument("--onnx", metavar="FILE", required=True, help="the file to write")
    args = parser.read(argv)
    require_extra("onnx", "onnx", "onnxscript")
    game, path = game_for([args.agent], args.env, args.rules, args.players), user_path(args.onnx)
    agent = None if kind_of(args.agent).is_isolated else agent_for(args.agent, game)

    from agents.interop.onnx_file import as_onnx, is_exported_agent
    from agents.learning.agent import NetworkAgent  # Only now, since importing torch takes seconds.
    from agents.lookahead.agent import LookaheadAgent

    is_trained = kind_of(args.agent).is_run or isinstance(agent, LookaheadAgent)
    if agent and is_trained and not isinstance(agent, NetworkAgent):
        raise UserError(f"{args.agent} moves by its algorithm's own code, which an ONNX model cannot hold")
    if not isinstance(agent, NetworkAgent):
        raise UserError(f"only a run folder's network or a shipped one can be exported, and {args.agent} is neither")
    require_replaceable(path, "ONNX model", is_exported_agent)
    model = as_onnx(agent)
    with stopping_on_signals("Nothing was written."), writing_to(path):
        write_atomically(make_folder(path.parent) / path.name, model)
    say(
        f"Wrote {path}. Its observation is {agent.encoder.space.shape} for each game, as in training on {agent.reader}."
    )
    if agent.mixes_moves:
        notice(
            "This agent mixes its moves. To play as it does, draw from the softmax of `scores`, and ignore `action`."
        )


if __name__ == "__main__":
    run(main)
