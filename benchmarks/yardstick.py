"""A fixed piece of work, so that times from different machines can be compared."""

import time
import timeit

import numpy as np
from scipy.spatial import cKDTree


def yardstick() -> float:
    """Return the CPU seconds of 20 five-neighbour searches among 1,000 points in 10 dimensions.

    One search is timed 300 times and the fastest counts, since other jobs only ever slow it.
    """
    cloud = np.random.default_rng(0).random((1000, 10))
    timer = timeit.Timer(lambda: cKDTree(cloud).query(cloud, 5, p=np.inf), timer=time.process_time)
    return 20 * min(timer.repeat(300, number=1))
