"""Model-X knockoffs (Candès et al., 2018), by hidimstat."""

import numpy as np
from hidimstat import ModelXKnockoff
from sklearn.linear_model import LassoCV
from sklearn.preprocessing import scale

FALSE_DISCOVERY_RATE = 0.1


def select(
    X: np.ndarray, y: np.ndarray, k: int | None = None, random_state: int | None = None
) -> np.ndarray:
    """Return the k columns with the largest mean knockoff statistic, or else the discoveries."""
    classes = np.unique(y)
    sides = classes[1:] if len(classes) == 2 else classes  # each is set against the rest
    targets = [y] if y.dtype.kind == "f" else [y == side for side in sides]
    # hidimstat's own path of penalties runs down to nearly 0, which takes minutes on redundant
    # columns. Cross-validation chooses a penalty far above that.
    lasso = LassoCV(eps=0.01, alphas=20, max_iter=5000)
    model = ModelXKnockoff(lasso, preconfigure_lasso_path=False, random_state=random_state)
    statistics = [model.fit_importance(X, scale(target.astype(float))) for target in targets]
    merits = np.mean(statistics, axis=(0, 1))
    if k is None:
        return np.flatnonzero(merits >= model.knockoff_threshold(merits, FALSE_DISCOVERY_RATE))
    return np.argsort(-merits, kind="stable")[:k]
