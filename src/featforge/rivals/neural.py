"""LassoNet (Lemhadri et al., 2021): a neural network with a lasso penalty on its inputs."""

from collections.abc import Iterator

import numpy as np
from lassonet import LassoNetClassifier, LassoNetRegressor
from sklearn.preprocessing import scale

# Its own search for a first penalty takes longer than the path, and a low one does no harm.
FIRST_PENALTY, GROWTH = 5.0, 1.1


def select(X: np.ndarray, y: np.ndarray, k: int, random_state: int | None = None) -> np.ndarray:
    """Return the k columns that leave the network last along its path of penalties."""
    regression = y.dtype.kind == "f"
    kind = LassoNetRegressor if regression else LassoNetClassifier
    net = kind(random_state=random_state, torch_seed=random_state, device="cpu", verbose=0)
    weights = np.zeros(X.shape[1])  # before the last step, to order the columns that leave in it

    def penalties() -> Iterator[float]:
        penalty = FIRST_PENALTY
        while penalty == FIRST_PENALTY or net.model.selected_count() > k:
            weights[:] = net.model.skip.weight.detach().norm(dim=0).numpy()
            yield penalty
            penalty *= GROWTH

    net.path(scale(X), scale(y) if regression else y, lambda_seq=penalties())
    return np.lexsort((-weights, -net.feature_importances_.numpy()))[:k]
