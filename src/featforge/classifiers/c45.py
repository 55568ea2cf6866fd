"""Quinlan's C4.5, release 8, with the behaviour of WEKA's J48."""

from collections.abc import Iterable, Iterator
from numbers import Real
from statistics import NormalDist

import numpy as np
from sklearn.utils.validation import check_is_fitted

from featforge._errors import InputError
from featforge.classifiers.base import TableClassifier, check_count
from featforge.classifiers.c45_growth import Settings, cross_validate
from featforge.classifiers.c45_nodes import FULL, LEAF, SMALL, Tree, classify, empty_tree
from featforge.classifiers.c45_splits import empty_scratch
from featforge.classifiers.table import Table

Model = tuple[np.ndarray, np.ndarray]  # nodes, and their weight per class


class C45Classifier(TableClassifier):
    """A pruned C4.5 decision tree. Printing a fitted one shows the tree.

    Parameters
    ----------
    confidence : float, default=0.25
        The confidence level of pruning, above 0 and at most 0.5. Lower prunes more.
    min_samples_leaf : int, default=2
        The rows that at least two branches of a test must get.

    Attributes
    ----------
    classes_ : ndarray
        The classes, sorted.
    n_leaves_, tree_size_ : int
        The number of leaves, and of all nodes.

    References
    ----------
    J. R. Quinlan, "C4.5: Programs for Machine Learning", 1993.
    """

    _tie = SMALL

    def __init__(self, *, confidence: float = 0.25, min_samples_leaf: int = 2) -> None:
        self.confidence = confidence
        self.min_samples_leaf = min_samples_leaf

    @property
    def tree_size_(self) -> int:
        """The number of nodes, leaves included."""
        return sum(1 for _ in self._walk())

    @property
    def n_leaves_(self) -> int:
        """The number of leaves."""
        return sum(int(self._model[0][index]["column"] == LEAF) for index, _ in self._walk())

    def export_text(self) -> str:
        """Return the tree, a branch to a line. A leaf shows (training weight/weight in error)."""
        lines = []
        for index, depth in self._walk():
            line = "|   " * (depth - 1) + self._condition(index) if depth else ""
            if self._model[0][index]["column"] == LEAF:
                line += self._outcome(index)
            lines.append(line)
        return "\n".join(filter(None, lines))

    def __str__(self) -> str:
        return self.export_text() if hasattr(self, "classes_") else repr(self)

    def _walk(self) -> Iterator[tuple[int, int]]:
        """Yield each node of the pruned tree with its depth, parents first."""
        check_is_fitted(self, "classes_")
        waiting = [(0, 0)]
        while waiting:
            index, depth = waiting.pop()
            yield index, depth
            node = self._model[0][index]
            if node["column"] != LEAF:
                children = range(node["child"], node["child"] + node["branches"])
                waiting.extend((child, depth + 1) for child in reversed(children))

    def _condition(self, index: int) -> str:
        nodes = self._model[0]
        parent = nodes[nodes[index]["parent"]]
        branch, name = index - parent["child"], self._schema.names[parent["column"]]
        categories = self._schema.categories[parent["column"]]
        if categories is not None:
            return f"{name} = {categories[branch]}"
        threshold = np.format_float_positional(parent["threshold"], 6, trim="-")
        return f"{name} {'>' if branch else '<='} {threshold}"

    def _outcome(self, index: int) -> str:
        nodes, counts = self._model
        node = nodes[index]
        deciding = node["parent"] if node["weight"] < SMALL else index
        label = self._schema.classes[self._decide(counts[[deciding]])[0]]
        wrong = f"/{node['wrong'].round(2)}" if node["wrong"] > SMALL else ""
        return f": {label} ({node['weight'].round(2)}{wrong})"

    def _learn(self, table: Table) -> Model:
        [(tree, size, _)] = self._build(table, [np.full(len(table.labels), -1, np.int64)])
        nodes = tree.nodes[:size].copy()
        # Clear the fields that were never set, so that equal trees are stored as equal bytes.
        for field in ("threshold", "child", "branches"):
            nodes[field][nodes["column"] == LEAF] = 0
        nodes[["errors", "model", "reach"]] = 0
        return nodes, tree.counts[:size].copy()

    def _probabilities(self, model: Model, values: np.ndarray) -> np.ndarray:
        nodes, counts = (np.require(part, requirements=["C", "W"]) for part in model)
        out = np.zeros((values.shape[1], counts.shape[1]))
        classify(nodes, counts, values, np.arange(len(out), dtype=np.int64), out)
        return out

    def _out_of_fold(self, table: Table, repeats: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        return (out for _, _, out in self._build(table, repeats))

    def _build(
        self, table: Table, repeats: Iterable[np.ndarray]
    ) -> Iterator[tuple[Tree, int, np.ndarray]]:
        """Yield for each assignment of folds the last tree, its size, and the probabilities."""
        if not isinstance(self.confidence, Real) or not 0 < float(self.confidence) <= 0.5:
            raise InputError(f"confidence must be in (0, 0.5], not {self.confidence!r}.")
        settings = Settings(
            float(check_count("min_samples_leaf", self.min_samples_leaf)),
            float(self.confidence),
            NormalDist().inv_cdf(1 - float(self.confidence)),
        )
        tree, scratch = empty_tree(table, 2 * len(table.labels)), empty_scratch(table)
        for folds in repeats:
            out = np.zeros((len(folds), table.n_classes))
            # Missing values copy rows into every branch, so no size is sure to be enough.
            while (size := cross_validate(table, folds, settings, tree, scratch, out)) == FULL:
                tree, out = empty_tree(table, 2 * len(tree.nodes)), np.zeros_like(out)
            yield tree, size, out
