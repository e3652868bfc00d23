"""Numba kernels for the networks on the CPU. Tests hold their results and gradients to those of plain torch."""
