"""Numba kernels for the networks on the CPU. Tests hold their results and gradients to those of plain torch."""

from typing import Any

Context = Any  # What an `autograd.Function` keeps from its forward pass for the backward one. It takes any attribute.
