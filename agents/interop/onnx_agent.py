"""An ONNX model as an agent. Ours say what they play and read, and any other is checked against the game."""

import json
import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import special

from agents.config.encoding import encoder_of_form, input_size
from agents.interop.extras import require_extra
from agents.learning.agent import NetworkAgent
from agents.runs.fitting import reader_like
from general_env.agent import Agent, best_legal
from general_env.errors import AgentError, UserError, quoted
from general_env.game import Game, View
from general_env.observations import WITH_FEATURES, Encoder
from general_env.registry import game_from
from general_env.settings.document import Document
from general_env.settings.text import user_path

_KEY = "general_rl"  # Of the model's metadata. It holds a JSON object.
_OWN_FEATURES = "custom"
_FORMS_TRIED = (*WITH_FEATURES, "flat")
_ROWS_AT_ONCE = 2048
_INPUT_TYPES = {"observation": "tensor(float)", "mask": "tensor(bool)"}


def description_of(agent: NetworkAgent) -> dict[str, str]:
    """The metadata with which a model of the agent can play."""
    game = agent.reader
    described = {
        "env": game.id,
        "rules": game.rules.model_dump(mode="json"),
        "players": game.players,
        "observation": agent.encoder.form or _OWN_FEATURES,
        "mixes_moves": agent.mixes_moves,
        "sweepable": agent.sweepable,
    }
    return {_KEY: json.dumps(described)}


def game_of_model(path: Path) -> Game | None:
    """The game that the model says it was made for."""
    return _game_in(_description(path), path)


def onnx_agent(name: str, game: Game) -> Agent:
    described = _description(path := user_path(name))
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    try:
        session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # Its errors share no base but this.
        raise UserError(f"onnxruntime cannot load {name}: {str(error)[:300]}") from None
    agent = OnnxAgent(game, session, _encoder_for(session, described, game, path), described.get("mixes_moves") is True)
    agent.name, agent.sweepable = name, described.get("sweepable") is True
    return agent


class OnnxAgent(Agent):
    def __init__(self, game: Game, session: Any, encoder: Encoder, mixes_moves: bool) -> None:
        super().__init__(game)
        self._session, self._encoder, self._mixes_moves = session, encoder, mixes_moves
        self._inputs = {given.name: given.shape for given in session.get_inputs()}
        has_actions = "action" in [output.name for output in session.get_outputs()]
        self._output = "action" if has_actions and not mixes_moves else "scores"

    def act(self, observation: View, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        outputs = self._outputs(observation, mask)
        if self._output == "action":
            return outputs.reshape(-1)
        return best_legal(
            outputs + rng.gumbel(size=mask.shape).astype(np.float32) if self._mixes_moves else outputs, mask
        )

    def probabilities(self, observation: View, mask: np.ndarray) -> np.ndarray:
        if not self._mixes_moves:
            return super().probabilities(observation, mask)
        return special.softmax(np.where(mask, self._outputs(observation, mask).astype(float), -np.inf), axis=1)

    def _outputs(self, view: View, mask: np.ndarray) -> np.ndarray:
        given = {"observation": self._encoder.encode(view), "mask": mask}
        size = 1 if self._inputs["observation"][0] == 1 else _ROWS_AT_ONCE  # As torch exports it, unless told.
        parts = (
            self._session.run([self._output], {name: given[name][start : start + size] for name in self._inputs})[0]
            for start in range(0, len(mask), size)
        )
        outputs = np.concatenate(list(parts))
        if self._output == "scores" and outputs.shape != mask.shape:
            raise AgentError(self.name, f"must give scores of the shape {mask.shape}, not {outputs.shape}")
        if np.isnan(outputs).any():
            raise AgentError(self.name, "gives NaN, as a network does whose training has diverged")
        return outputs if self._output == "action" else outputs.astype(np.float32)


def _description(path: Path) -> dict[str, Any]:
    require_extra("onnx", "onnx", "onnxruntime")
    import onnx
    from google.protobuf.message import DecodeError

    if not os.path.isfile(path):
        raise UserError(f"there is no file {path}")
    try:
        entries = onnx.load(path, "protobuf", load_external_data=False).metadata_props
        return dict(json.loads({entry.key: entry.value for entry in entries}.get(_KEY, "{}")))
    except (OSError, DecodeError, ValueError, TypeError, RecursionError) as error:
        raise UserError(f"{path} is no ONNX model that can be read: {error}") from None


def _game_in(described: Mapping[str, Any], path: Path) -> Game | None:
    if "env" not in described:
        return None
    if not isinstance(rules := described.get("rules", {}), dict):
        raise UserError(f"the rules in {path} must be an object, not {quoted(rules)}")
    return game_from(described["env"], Document(rules), described.get("players"))


def _encoder_for(session: Any, described: Mapping[str, Any], game: Game, path: Path) -> Encoder:
    """The encoding that the model names, or else the first that is as wide as its input."""
    if described.get("observation") == _OWN_FEATURES:
        raise UserError(f"{path} reads features of its author's own, which it does not hold. Wrap it in a Python agent")
    readers, width = _readers(_game_in(described, path), game, path), _checked_width(session, game, path)
    forms = [described["observation"]] if "observation" in described else _FORMS_TRIED
    encoders = [(reader, encoder_of_form(reader, form)) for form in forms for reader in readers]
    for reader, encoder in encoders:
        if input_size(encoder) == width or not isinstance(width, int):
            return Encoder(encoder.space, partial(_encoded, encoder, reader))
    widths = ", ".join(f"{own.form} has {input_size(own)}" for reader, own in encoders if reader is readers[0])
    raise UserError(f"{path} reads {width} numbers, which fits no observation of {game}: {widths}")


def _readers(made_for: Game | None, game: Game, path: Path) -> list[Game]:
    """The game in each way that the model might see it."""
    if made_for is None:
        return [game, type(game)(game.rules, 1)] if 1 in game.player_counts else [game]
    if (reader := reader_like(made_for, game)) is None:
        raise UserError(f"{path} was made for {made_for}, and cannot read the observations of {game}")
    return [reader]


def _encoded(encoder: Encoder, reader: Game, view: View) -> np.ndarray:
    return encoder.encode({key: view[key] for key in reader.view_space})


def _checked_width(session: Any, game: Game, path: Path) -> int | str | None:
    inputs = {given.name: given for given in session.get_inputs()}
    outputs = {given.name: given for given in session.get_outputs()}
    are_known = all(_INPUT_TYPES.get(name) == given.type and len(given.shape) == 2 for name, given in inputs.items())
    if not ("observation" in inputs and are_known and outputs.keys() & {"action", "scores"}):
        found = ", ".join(f"{given.name} {given.type} {given.shape}" for given in inputs.values())
        raise UserError(
            f"{path} must take 'observation' as a float32 matrix, may take 'mask' as a bool one, and must give "
            f"'action' or 'scores'. It takes {found[:300]}, and gives {', '.join(outputs)[:100]}"
        )
    games, width = inputs["observation"].shape
    if isinstance(games, int) and games != 1:
        raise UserError(f"{path} takes exactly {games} positions at once. Export it for one, or for any number")
    for part in filter(None, (inputs.get("mask"), outputs.get("scores"))):
        if part.shape and isinstance(actions := part.shape[-1], int) and actions != game.n_actions:
            raise UserError(f"{path} has {actions} actions in its '{part.name}', and {game} has {game.n_actions}")
    return width
