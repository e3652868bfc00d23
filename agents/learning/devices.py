"""Where a run trains, and in which precision."""

import torch

from agents.config.schema import OUR_ALGORITHMS, Config
from general_env.errors import UserError, quoted


def choose_device(config: Config, may_use_gpus: bool = True) -> str:
    gpus = torch.cuda.device_count() if may_use_gpus and torch.cuda.is_available() else 0
    if config.device == "auto":
        return "cuda" if config.wants_a_gpu and gpus else "cpu"
    present = ["cpu", *(f"cuda:{index}" for index in range(gpus))]
    if ("cuda:0" if config.device == "cuda" else config.device) not in present:
        raise UserError(
            f"device {quoted(config.device)} is not available here. The choices are: auto, {', '.join(present)}."
        )
    return config.device


def choose_precision(config: Config, device: str) -> str:
    """`auto` takes bfloat16 only where that is known to pay: for our recipes, on a CPU that has it."""
    if config.precision != "auto":
        return config.precision
    is_our_recipe = config.algo in OUR_ALGORITHMS and not config.has_own_policy and not config.fits_any_map
    is_our_recipe &= not config.settings.reads_scorecards
    return "bfloat16" if is_our_recipe and device == "cpu" and torch.cpu._is_avx512_bf16_supported() else "float32"
