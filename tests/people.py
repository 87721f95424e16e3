"""A simulated table of mixed kinds. Two seeds give two honest samples of one population."""

import numpy as np
import pandas as pd

JOBS = ["clerk", "driver", "nurse", "teacher", "engineer", "cook", "farmer", "pilot"]


def people(rows, seed):
    random = np.random.default_rng(seed)
    age = random.integers(18, 75, rows)
    job = random.choice(len(JOBS), rows, p=[0.3, 0.2, 0.15, 0.12, 0.1, 0.08, 0.04, 0.01])
    hours = np.round(random.normal(30 + age / 5, 6))
    pay = np.round(np.exp(random.normal(9.5 + job / 10 + hours / 50, 0.25)), 2)
    return pd.DataFrame(
        {
            "age": age,
            "sex": np.where(random.random(rows) < np.where(job == 2, 0.8, 0.45), "F", "M"),
            "job": np.array(JOBS)[job],
            "region": random.choice(["north", "east", "south", "west"], rows),
            "hours": hours,
            "pay": np.where(random.random(rows) < 0.1, np.nan, pay),
            "joined": pd.Timestamp("2024-01-01")
            - pd.to_timedelta(np.round(random.random(rows) * (age - 17) * 200), unit="D"),
            "owner": random.random(rows) < age / 200,
        }
    )
