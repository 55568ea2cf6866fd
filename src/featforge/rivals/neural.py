"""LassoNet (Lemhadri et al., 2021): a neural network with a lasso penalty on its inputs."""

import numpy as np
from lassonet import LassoNetClassifier, LassoNetRegressor
from sklearn.preprocessing import scale


def select(X: np.ndarray, y: np.ndarray, k: int, random_state: int | None = None) -> np.ndarray:
    """Return the k columns that leave the network last along its path of penalties."""
    regression = y.dtype.kind == "f"
    kind = LassoNetRegressor if regression else LassoNetClassifier
    model = kind(random_state=random_state, torch_seed=random_state, device="cpu", verbose=0)
    model.path(scale(X), scale(y) if regression else y)
    return np.argsort(-model.feature_importances_.numpy(), kind="stable")[:k]
