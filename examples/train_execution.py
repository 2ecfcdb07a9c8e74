"""Train PPO to buy an order, and compare it with TWAP on days that it has not seen.

pip install 'marketloom[gym]' stable-baselines3
python examples/train_execution.py
"""

import gymnasium
import numpy as np
import torch
from scipy import stats
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

ENVIRONMENT = "marketloom.gym:marketloom/Execution-v0"
# Paired rewards leave out the price's luck, which is many times what there is to gain.
SETTINGS = {"market": "equity", "start": "10:00", "end": "10:30", "paired": True}
STEPS, TEST_DAYS = 150_000, 500


def costs(policy) -> np.ndarray:
    """Shortfall in basis points, net of luck, on each test day."""
    env, totals = gymnasium.make(ENVIRONMENT, **SETTINGS), np.zeros(TEST_DAYS)
    for day in range(TEST_DAYS):
        observation, _ = env.reset(options={"day": day, "seed": 0})
        over = False
        while not over:
            observation, reward, over, _, _ = env.step(policy(observation))
            totals[day] -= reward
    return totals


if __name__ == "__main__":
    torch.set_num_threads(1)
    envs = make_vec_env(lambda: gymnasium.make(ENVIRONMENT, **SETTINGS), n_envs=16, seed=0)
    settings = {"n_steps": 120, "batch_size": 240, "gamma": 1.0, "gae_lambda": 0.9, "seed": 0}
    model = PPO("MlpPolicy", envs, policy_kwargs={"log_std_init": -1}, **settings)
    model.learn(STEPS)

    twap = costs(lambda observation: np.zeros(2))
    learned = costs(lambda observation: model.predict(observation, deterministic=True)[0])
    for name, values in (("TWAP", twap), ("PPO", learned), ("PPO less TWAP", learned - twap)):
        print(f"{name:14}{values.mean():6.2f} +- {1.96 * stats.sem(values):.2f} bp")
