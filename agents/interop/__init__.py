"""Agents and games in other tools' forms: Stable-Baselines3, ONNX, Minari and films."""
