"""The audit's R2 from scikit-learn's own forest."""

from sklearn.ensemble import ExtraTreesRegressor
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold, cross_val_predict


def sklearn_r2(X, y, leaf_size, n_trees=100):
    forest = ExtraTreesRegressor(n_trees, min_samples_leaf=leaf_size, random_state=0)
    return r2_score(y, cross_val_predict(forest, X, y, cv=KFold(5, shuffle=True, random_state=0)))
