"""TreeSHAP (Lundberg et al., 2020), as LightGBM computes it for its own trees."""

import numpy as np
from lightgbm import LGBMClassifier, LGBMRegressor


def select(X: np.ndarray, y: np.ndarray, k: int, random_state: int | None = None) -> np.ndarray:
    """Return the k columns with the largest mean absolute SHAP value, over rows and classes."""
    kind = LGBMRegressor if y.dtype.kind == "f" else LGBMClassifier
    y = _near_unit(y) if y.dtype.kind == "f" else y
    leaf = int(np.clip(len(X) // 10, 1, 20))  # its default of 20 rows stunts trees on a short table
    model = kind(
        min_child_samples=leaf,
        random_state=random_state,
        deterministic=True,
        force_col_wise=True,
        n_jobs=1,
        verbose=-1,
    )
    # Each class has a value for every column, and then one for the baseline.
    shap = np.abs(model.fit(X, y).predict(X, pred_contrib=True))
    importance = shap.reshape(len(X), -1, X.shape[1] + 1)[:, :, :-1].mean(axis=(0, 1))
    return np.argsort(-importance, kind="stable")[:k]


def _near_unit(y: np.ndarray) -> np.ndarray:
    """Bring amounts near a mean of 0 and a spread of 1, as LightGBM's labels are single floats.

    A power of two changes no digit of those that are there already.
    """
    y = y / 2.0 ** np.round(np.log2(y.std() or 1))
    return y - np.round(y.mean())
