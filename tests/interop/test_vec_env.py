import numpy as np

from agents.vec_env import make_vec_env


def test_the_vec_env_keeps_stable_baselines_conventions():
    envs = make_vec_env("General-v0", num_envs=3, observation="dict")
    envs.seed(0)
    envs.reset()
    assert (envs.has_attr("action_masks"), envs.has_attr("nothing")) == (True, False)
    for box in range(10):
        assert np.stack(envs.env_method("action_masks")).sum() == 3 * (41 - box)
        observation, _, dones, infos = envs.step(np.full(3, 32 + box))
    assert dones.all()
    assert (observation["scorecard"] == -1).all()
    for info in infos:
        assert (info["episode"]["r"], info["episode"]["l"]) == (
            info["terminal_observation"]["scorecard"].sum(),
            10,
        )
        assert info["TimeLimit.truncated"] is False
