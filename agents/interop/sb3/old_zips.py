"""Stand-ins for the classes that zips of releases 1.0 and 1.1 pickled. Each pickles again under its old name."""

import functools
import types
from collections.abc import Mapping
from typing import Any

from gymnasium import spaces
from pydantic import BaseModel

from agents.config.resolving import resolve
from agents.interop.sb3 import pickled
from agents.interop.sb3.models import policy_data
from agents.runs.upgrades.format_2 import with_todays_names
from general_env.game import Game
from general_env.observations import encoder_for
from general_env.settings.document import Document


@functools.cache
def old_object(module: str, name: str) -> object:
    if name == "_opponents":
        return _OldSection._validator
    bases: dict[str, tuple[type, ...]] = {
        "Policy": (_OldPolicy, pickled.QPolicy if module.endswith("dqn") else pickled.ActorCriticPolicy),
        "TurnTakingBuffer": (_OldBuffer, pickled.ScalingRolloutBuffer),
        "MaskedReplayBuffer": (_OldBuffer, pickled.ScalingReplayBuffer),
    }
    return types.new_class(name, bases.get(name, (_OldSection,)), exec_body=lambda body: body.update(__module__=module))


class _OldSection(BaseModel):
    """A config, or one of its sections. Pydantic fills its attributes from the pickle, whatever they are."""

    @classmethod
    def _validator(cls, *_: object) -> None:
        """The config of a user's rule was pickled with its class, which names its validators. None of them is run."""

    _known_keys = _unknown_key = _without_contradictions = _nothing_ignored = _validator


def _as_data(value: object) -> Any:
    if isinstance(value, BaseModel):
        return {key: _as_data(item) for key, item in vars(value).items()}
    return list(value) if isinstance(value, tuple) else value


class _OldPolicy(pickled.OurPolicy):
    """It was made from a `Game` and a config themselves."""

    def __init__(self, *given: Any, game: Game, config: object, plays_a_mix: bool = False) -> None:
        data = _as_data(config)
        algo = data["algo"] if data["algo"] in ("ppo", "dqn") else "ppo"
        data = {key: value for key, value in data.items() if key == algo or key not in ("ppo", "dqn", data["algo"])}
        if plays_a_mix:  # Its spaces were padded to fit every map.
            given = encoder_for(game, "features").space, spaces.Discrete(game.n_actions), *given[2:]
        super().__init__(*given, **policy_data(resolve(Document(data | {"algo": algo})), game))

    def load_state_dict(self, state_dict: Mapping[str, Any], *args: Any, **kwargs: Any) -> Any:
        return super().load_state_dict(with_todays_names(state_dict), *args, **kwargs)


class _OldBuffer:
    def __init__(self, *args: Any, valued_seats: int = 1, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
