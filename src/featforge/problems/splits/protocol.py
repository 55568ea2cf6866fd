"""The split, and a table as selectors and classifiers see it.

Everything here is fitted on the training rows alone.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from featforge._errors import InputError
from featforge._seeds import derive_seed
from featforge.data.encoding import filled, kinds_of, scaled, to_values
from featforge.data.targets import check_scorable, encode_target

Split = tuple[np.ndarray, np.ndarray]


class Prepared(NamedTuple):
    """Scaled floats and the encoded target, with the columns in the table's order."""

    X_train: np.ndarray
    y_train: np.ndarray
    X_test: np.ndarray
    y_test: np.ndarray


def split_rows(
    y: ArrayLike, seed: int, task: str = "classification", groups: np.ndarray | None = None
) -> Split:
    """Return the sorted positions of the training and test rows: a 70/30 split.

    The test part is 30% of the rows, rounded up. Classes are stratified, and each keeps a
    training row. Rows with one number in `groups` stay together, so those shares are then rough.
    """
    labels = _strata(_encoded(y, task), task)
    sizes = np.bincount(labels)
    random = np.random.default_rng(derive_seed(seed, "split"))
    n_test = -(-3 * len(labels) // 10)
    quotas, remainders = np.divmod(sizes * n_test, len(labels))
    # The largest remainders get the rows that are left, in a seeded order where they tie.
    order = np.lexsort((random.random(len(sizes)), -remainders))
    order = order[quotas[order] + 1 < sizes[order]]
    quotas[order[: n_test - quotas.sum()]] += 1
    members, counts, strata = _grouped(labels, groups)
    is_test = _test_groups(counts, strata, quotas, random)[members]
    if not is_test.any() or len(np.unique(members[~is_test])) < 2:
        raise InputError(
            f"the rows form only {len(counts)} groups, as replicates or by `groups`: too few "
            "to test on some and to train on two or more, with every class. If the rows are "
            "independent, set `split` to random"
        )
    return np.flatnonzero(~is_test), np.flatnonzero(is_test)


def prepare(
    table: pd.DataFrame,
    y: ArrayLike,
    split: Split,
    task: str = "classification",
    *,
    fill_blanks: bool = False,
) -> Prepared:
    """Encode, fill and min-max scale a typed table. Classes are numbered in sorted order.

    A blank among categories is one of its own. With `fill_blanks` it is the most frequent one.
    """
    train, test = split
    target, kinds = _encoded(y, task), kinds_of(table)
    if fill_blanks and "category" in kinds:
        table = table.fillna(table.iloc[train, kinds == "category"].mode().iloc[0].dropna())
    X = scaled(filled(to_values(table), kinds, train), train)
    if task == "classification":
        # A class that only test rows have comes last, so that it can't shift the others.
        seen = np.unique(target[train])
        target = np.argsort(np.concatenate([seen, np.setdiff1d(target, seen)]))[target]
    return Prepared(X[train], target[train], X[test], target[test])


def column_order(n_columns: int, seed: int) -> np.ndarray:
    """Return the order in which selectors see the columns, so that ties don't favour sources."""
    return np.random.default_rng(derive_seed(seed, "columns")).permutation(n_columns)


def row_order(n_rows: int, seed: int) -> np.ndarray:
    """Return the order in which selectors see the training rows, since files are often sorted."""
    return np.random.default_rng(derive_seed(seed, "rows")).permutation(n_rows)


def inner_folds(
    target: np.ndarray,
    seed: int,
    n_folds: int = 5,
    task: str = "classification",
    groups: np.ndarray | None = None,
) -> list[Split]:
    """Deal the rows into folds, class by class. A class may have fewer rows than folds.

    Each of `groups` goes whole to the smallest fold, and there are no more folds than groups.
    """
    members, counts, strata = _grouped(_strata(target, task), groups)
    shuffled = np.random.default_rng(derive_seed(seed, "folds")).permutation(len(counts))
    dealt = shuffled[np.argsort(strata[shuffled], kind="stable")]
    folds, filled = np.empty(len(counts), dtype=int), [0] * n_folds
    for group, size in zip(dealt.tolist(), counts.sum(axis=1)[dealt].tolist(), strict=True):
        folds[group] = fold = filled.index(min(filled))
        filled[fold] += size
    folds = folds[members]
    used = range(n_folds if groups is None else min(n_folds, len(counts)))
    return [(np.flatnonzero(folds != f), np.flatnonzero(folds == f)) for f in used]


def _grouped(
    labels: np.ndarray, groups: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each row's group, each group's rows of each class, and the class that it stands for.

    That is the class of which it holds the largest share, so that rare ones are spread too.
    """
    members = np.arange(len(labels)) if groups is None else pd.factorize(groups)[0]
    counts = np.zeros((members.max() + 1, labels.max() + 1), dtype=np.int32)
    np.add.at(counts, (members, labels), 1)
    return members, counts, (counts / np.maximum(counts.sum(axis=0), 1)).argmax(axis=1)


def _test_groups(
    counts: np.ndarray, strata: np.ndarray, quotas: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Draw groups for each class, for as long as that brings the test rows nearer their number."""
    sizes, left = counts.sum(axis=1), counts.sum(axis=0)
    shares, is_test, wanted = quotas / left, np.zeros(len(counts), dtype=bool), 0.0
    for label, share in enumerate(shares):
        own = np.flatnonzero(strata == label)
        wanted += share * sizes[own].sum()
        for group in random.permutation(own):
            if sizes[group] < 2 * wanted and (counts[group] < left).all():
                is_test[group], wanted = True, wanted - sizes[group]
                left -= counts[group]
    return is_test


def _encoded(y: ArrayLike, task: str) -> np.ndarray:
    target = encode_target(y, task)[0]
    check_scorable(target, task)
    return target


def _strata(target: np.ndarray, task: str) -> np.ndarray:
    return target if task == "classification" else np.zeros(len(target), dtype=int)
