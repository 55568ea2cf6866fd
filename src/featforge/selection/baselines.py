"""The baselines, which frame the scale."""

import numpy as np

from featforge.selection.contract import Choice, Given


def everything(given: Given, seed: int) -> Choice:
    return Choice(range(given.X.shape[1]))


def answer(given: Given, seed: int) -> Choice:
    return Choice(() if given.answer is None else [int(column) for column in given.answer])


def at_random(given: Given, seed: int) -> Choice:
    """Draw k columns, or where no k is given as many as the answer has."""
    size = given.k or (None if given.answer is None else len(given.answer))
    return Choice(np.random.default_rng(seed).permutation(given.X.shape[1])[:size].tolist())
