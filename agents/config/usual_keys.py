"""The keys that Stable-Baselines3 and RL Zoo use, and what to write here in their place."""

_OURS = {
    "n_timesteps total_timesteps timesteps steps": "total_steps",
    "n_envs": "env.num_envs",
    "env_id": "env.id",
    "env_kwargs": "env.rules",
    "lr": "optimizer.learning_rate",
    "n_steps": "ppo.rollout_steps",
    "n_epochs": "ppo.epochs",
    "vf_coef": "ppo.value_weight",
    "learning_starts": "dqn.warmup_steps",
    "gradient_steps": "dqn.updates",
    "exploration_initial_eps": "dqn.epsilon_start",
    "exploration_final_eps": "dqn.epsilon_end",
    "eval_freq": "evaluation.steps",
    "n_eval_episodes eval_episodes": "evaluation.games",
    "save_freq": "checkpoint_steps",
    "num_threads": "threads",
    "trained_agent": "init_from",
    "callback": "callbacks",
}
_ADVICE = {keys: f"Did you mean '{ours}'?" for keys, ours in _OURS.items()} | {
    "ent_coef": "Here it moves from 'ppo.entropy_start' to 'ppo.entropy_end'.",
    "buffer_size": "Here the buffer holds 'dqn.replay_steps' steps of each of the 'env.num_envs' games.",
    "train_freq": "Here DQN makes 'dqn.updates' updates after each step of all games.",
    "target_update_interval": "Here the target network moves all the time, at the rate 'dqn.tau'.",
    "exploration_fraction": "Here epsilon moves from 'dqn.epsilon_start' to 'dqn.epsilon_end' over the whole run.",
    "log_interval": "Here it is 'log_steps', and counts steps.",
    "policy policy_kwargs net_arch activation_fn": (
        "Set 'network.width' and 'network.depth', or name a registered policy in 'network.policy'."
    ),
    "env_wrapper vec_env_wrapper": "Name registered wrappers in 'env.wrappers', since a config holds no code.",
    "tensorboard_log": "The curves always go into the run folder, which --out names.",
    (
        "normalize frame_stack use_sde sde_sample_freq clip_range_vf target_kl optimize_memory_usage "
        "replay_buffer_class replay_buffer_kwargs stats_window_size verbose"
    ): "It is a setting of Stable-Baselines3 or RL Zoo that has no counterpart here, so leave it out.",
}

USUAL_KEYS = {key: advice for keys, advice in _ADVICE.items() for key in keys.split()}
