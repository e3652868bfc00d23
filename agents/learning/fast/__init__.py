"""The default network's passes on the CPU, without autograd. Tests hold them to the plain ones in ppo.py and dqn.py."""
