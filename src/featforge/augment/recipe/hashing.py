"""Random numbers that depend on a row's values alone, and checksums of columns.

Recipes must replay for ever, so nothing here uses NumPy's generators, whose streams may change.
"""

import hashlib

import numpy as np
import pandas as pd


def mix(words: np.ndarray) -> np.ndarray:
    """Scramble uint64 words with one step of SplitMix64."""
    words = words + np.uint64(0x9E3779B97F4A7C15)
    words = (words ^ (words >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    words = (words ^ (words >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return words ^ (words >> np.uint64(31))


def row_keys(values: np.ndarray) -> np.ndarray:
    """Return one word per row, which equal rows share."""
    keys = np.zeros(len(values), dtype=np.uint64)
    for column in values.T:
        keys = mix(keys ^ _canonical(column).view(np.uint64))
    return keys


def count_earlier(keys: np.ndarray) -> np.ndarray:
    """Return how many equal keys come before each."""
    return pd.Series(keys).groupby(keys, sort=False).cumcount().to_numpy(np.uint64)


def uniform(seed: int, keys: np.ndarray, columns: int) -> np.ndarray:
    """Return `columns` numbers in [0, 1) for each key."""
    streams = mix(keys ^ mix(np.array([seed], dtype=np.uint64)))
    words = mix(streams[:, None] + np.arange(columns, dtype=np.uint64))
    return (words >> np.uint64(11)) / 2.0**53


def checksum(values: np.ndarray) -> str:
    """Return the start of the SHA-256 of the values as little-endian doubles, row by row."""
    return hashlib.sha256(_canonical(values).astype("<f8").tobytes()).hexdigest()[:16]


def _canonical(values: np.ndarray) -> np.ndarray:
    """Give both zeros, and every NaN, the same bits."""
    return np.where(np.isnan(values), np.nan, values + 0.0)
