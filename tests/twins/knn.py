"""KNN and its inner score by their definitions."""

import numpy as np
from sklearn.metrics import r2_score


def nearest_rows(X_train, X_test, k):
    distances = np.zeros((len(X_test), len(X_train)))
    for column in range(X_train.shape[1]):
        distances += (X_test[:, column, None] - X_train[:, column]) ** 2
    return np.argsort(distances, axis=1, kind="stable")[:, :k]


def predict(X_train, labels, X_test, k=3):
    votes = labels[nearest_rows(X_train, X_test, k)]
    return np.array([np.bincount(row).argmax() for row in votes])


def average(X_train, y, X_test, k=3):
    return np.array([sum(y[sorted(rows)]) / k for rows in nearest_rows(X_train, X_test, k)])


def voters(X_train, query, k):
    """Flag every row that is as near as the k-th. The arithmetic is exact for whole numbers."""
    distances = ((X_train - query) ** 2).sum(axis=1)
    return distances <= np.sort(distances)[:k][-1]


def predict_tied(X_train, y, X_test, k=3, task="classification"):
    votes = [y[voters(X_train, query, k)] for query in X_test]
    return np.array([v.mean() if task == "regression" else np.bincount(v).argmax() for v in votes])


class Scorer:
    """Predicts afresh for every subset."""

    def __init__(self, X, labels, splits, k=3, task="classification"):
        self.task = task
        self.X, self.labels, self.splits, self.k = X, labels, splits, k

    def score(self, subset):
        X, y = self.X[:, sorted(subset)], self.labels
        if self.task == "regression":
            return np.mean(
                [r2_score(y[b], average(X[a], y[a], X[b], self.k)) for a, b in self.splits]
            )
        return np.mean([np.mean(predict(X[a], y[a], X[b], self.k) == y[b]) for a, b in self.splits])

    def adding(self, subset, columns):
        return np.array([self.score({*subset, column}) for column in columns])

    def removing(self, subset, columns):
        return np.array([self.score({*subset} - {column}) for column in columns])
