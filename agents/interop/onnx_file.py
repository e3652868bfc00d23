"""A trained agent as an ONNX model."""

import logging
import warnings
from pathlib import Path
from typing import Any

import onnx
import torch
from google.protobuf.message import DecodeError
from torch import nn

from agents.interop.onnx_agent import description_of
from agents.learning.agent import NetworkAgent
from agents.nets.categorical import masked
from general_env.observations import sample_view

_TITLE = "An agent for "


class _Player(nn.Module):
    def __init__(self, agent: NetworkAgent) -> None:
        super().__init__()
        self.network, self._agent = agent.network, agent

    def forward(self, observation: torch.Tensor, mask: torch.Tensor) -> tuple[torch.Tensor, ...]:
        outputs, values = self._agent.outputs_and_values(observation)
        scores = masked(outputs, mask)
        value = scores.amax(1) if self._agent.has_q_values else values[:, 0]
        return scores.argmax(1), scores, value / self._agent.reward_scale


def as_onnx(agent: NetworkAgent) -> bytes:
    view, games = sample_view(agent.reader, 3), torch.export.Dim("games")
    inputs = torch.tensor(agent.encoder.encode(view)), torch.tensor(agent.reader.mask(view))
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # It names the libraries that it did not find.
    with warnings.catch_warnings(action="ignore"):
        program: Any = torch.onnx.export(
            _Player(agent).eval(),
            inputs,
            input_names=["observation", "mask"],
            output_names=["action", "scores", "value"],
            dynamic_shapes=[{0: games}, {0: games}],
            verbose=False,
        )
    model = program.model_proto
    for part in (model.graph, *model.graph.node):  # They hold the paths of the code that was traced.
        del part.metadata_props[:]
    model.doc_string = f"{_TITLE}{agent.reader}"
    onnx.helper.set_model_props(model, description_of(agent))
    return model.SerializeToString()


def is_exported_agent(path: Path) -> bool:
    try:
        return onnx.load(path, "protobuf", load_external_data=False).doc_string.startswith(_TITLE)
    except (OSError, DecodeError):
        return False
