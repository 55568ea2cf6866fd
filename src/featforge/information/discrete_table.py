"""Information between every column of a discrete table and one more variable, in bits."""

import numpy as np

# Columns are counted together, about this many cells at a time, so that the counts stay in cache.
_BLOCK = 30_000


class DiscreteTable:
    """Columns of small non-negative integers, laid out to be counted again and again."""

    def __init__(self, codes: np.ndarray) -> None:
        self._n_rows, n_columns = codes.shape
        self._n_levels = int(codes.max(initial=0)) + 1
        step = max(1, _BLOCK // max(self._n_rows, self._n_levels**2))
        blocks = (codes.T[start : start + step] for start in range(0, n_columns, step))
        self._cells = [block * len(block) + np.arange(len(block))[:, None] for block in blocks]
        n = np.arange(self._n_rows + 1)
        self._terms = -n / self._n_rows * np.log2(np.maximum(n, 1) / self._n_rows)
        self.entropy = self.joint_entropy(np.zeros(self._n_rows, dtype=np.int64))

    def joint_entropy(self, other: np.ndarray) -> np.ndarray:
        """Return H(c, other) for each column c."""
        other = np.cumsum(np.bincount(other) > 0)[other] - 1  # spares counting absent values
        n_values = int(other.max()) + 1
        entropies = [np.empty(0)]
        for cells in self._cells:
            size = self._n_levels * len(cells)
            counts = np.bincount((cells + other * size).ravel(), minlength=n_values * size)
            entropies.append(self._terms[counts].reshape(-1, len(cells)).sum(axis=0))
        return np.concatenate(entropies)

    def information(self, other: np.ndarray) -> np.ndarray:
        """Return I(c; other) for each column c."""
        return self.entropy + self._entropy_of(other) - self.joint_entropy(other)

    def joint_information(self, partner: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Return I(c, partner; labels) for each column c."""
        both = partner * (labels.max() + 1) + labels
        return self.joint_entropy(partner) + self._entropy_of(labels) - self.joint_entropy(both)

    def symmetrical_uncertainty(self, other: np.ndarray) -> np.ndarray:
        """Return 2 I(c; other) / (H(c) + H(other)) for each column c, or 0 if both are constant."""
        total = self.entropy + self._entropy_of(other)
        return 2 * self.information(other) / np.where(total > 0, total, 1)

    def _entropy_of(self, values: np.ndarray) -> float:
        return float(self._terms[np.bincount(values)].sum())
