"""What GPMVRFC and GPRFC share as scikit-learn transformers."""

import sys
from collections.abc import Sequence, Sized
from functools import partial
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from featforge.augment.catalogue import VARIANTS, reads_labels
from featforge.augment.costs import saved_by_sampling, suggest_sampling
from featforge.augment.evolving import aim_groups, evolve_groups, fit_groups, progress_bar
from featforge.augment.parameters import (
    can_sample,
    check_parameters,
    search_settings,
    without_unset,
)
from featforge.augment.recipe import Recipe, with_checksums
from featforge.augment.recipe.scaling import MinMax, Ranks
from featforge.augment.search import evolve_group, find_objective
from featforge.augment.sources import created_names, group_columns, text_names
from featforge.data.sheet import check_names

# These change no created value, or are recorded elsewhere in a recipe.
_UNRECORDED = ("exclude", "n_jobs", "random_state", "verbose")
# Columns that are in no group for these reasons still compete in a ranking.
_RIVALS = ("left over", "not chosen")


class RedundantFeatures(TransformerMixin, BaseEstimator):
    """Groups a table's columns, evolves each group's trees and keeps them as a recipe."""

    _method: ClassVar[str]

    def fit(self, X: Any, y: Any = None) -> Self:
        """Evolve the created columns.

        Parameters
        ----------
        X : DataFrame or array of shape (rows, columns)
            A DataFrame may also hold text, dates and categories, which are never sources.
            Numbers that name its columns, such as wavelengths, become text in the output.
        y : array of shape (rows,), optional
            Classes, which only the adversarial objective reads. Pass the training rows alone.

        Returns
        -------
        self
        """
        parameters = self.get_params(deep=False)
        check_parameters(parameters, self._method)
        objective = find_objective(self._method, self.objective, self.engine)
        record = {name: _plain(v) for name, v in parameters.items() if name not in _UNRECORDED}
        record = without_unset(record)
        seed = self._seed()

        frame = self._frame(X, reset=True)
        size = parameters.get("group_size", 1)
        sources, unused, dropped = group_columns(
            frame, size, self.leftover, self.exclude, self.max_groups, seed
        )
        if objective.reads_ranks:
            # Only mutual information needs ties broken, and these could pass noise off as signal.
            prepared = fit_groups(frame, sources, Ranks, self.offset, (0.0, 0.0), seed)
        else:
            prepared = fit_groups(frame, sources, MinMax, self.offset, self.jitter, seed)
        labels, aims = _labels(y, len(frame)), None
        if objective.aims:
            rivals = [n for n, why in unused.items() if why in _RIVALS and n not in dropped]
            aims = aim_groups(objective, frame, sources, rivals, labels, self.max_rows, seed)
        search = partial(
            evolve_group,
            method=self._method,
            objective=self.objective,
            engine=self.engine,
            settings=search_settings(record, self._method),
            sample_rows=record.get("sample_rows"),
        )
        if self.verbose and can_sample(record, self._method):
            _suggest_sampling(len(frame), sources, record)
        with progress_bar(len(sources) * self.generations, self.verbose) as advance:
            groups = evolve_groups(
                prepared,
                created_names(frame.columns, self._method, len(sources), self.n_trees),
                search,
                labels=labels,
                aims=aims,
                max_rows=self.max_rows,
                seed=seed,
                threads=effective_n_jobs(self.n_jobs),
                advance=advance,
            )
        recipe = Recipe(self._method, seed, record, tuple(frame.columns), groups, unused, dropped)
        self.recipe_ = with_checksums(recipe, frame)
        self.fitness_ = np.array([group.fitness for group in groups])
        return self

    def transform(self, X: Any) -> Any:
        """Return the columns of `X` with their own values, and then the created columns.

        Parameters
        ----------
        X : DataFrame or array of shape (rows, columns)
            The columns that `fit` saw. ``recipe_.apply`` takes them in any order.

        Returns
        -------
        DataFrame or array
            A DataFrame for a DataFrame, unless `set_output` says otherwise.
        """
        check_is_fitted(self, "recipe_")
        table = self.recipe_.apply(self._frame(X, reset=False))
        return table if isinstance(X, pd.DataFrame) else table.to_numpy(np.float64, copy=True)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the names of the columns that `transform` gives.

        Parameters
        ----------
        input_features : sequence of str, optional
            Names for columns that had none in `fit`, in place of x0, x1 and so on.
        """
        check_is_fitted(self, "recipe_")
        fitted = list(self.recipe_.columns)
        names = fitted if input_features is None else list(input_features)
        if hasattr(self, "feature_names_in_") and names != fitted:
            raise ValueError("input_features is not equal to feature_names_in_")
        if len(names) != len(fitted):
            raise ValueError(f"input_features should have length equal to {len(fitted)}")
        kept = [
            new for new, old in zip(names, fitted, strict=True) if old not in self.recipe_.dropped
        ]
        return np.array(kept + [column.name for column in self.recipe_.created], dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = reads_labels(self.objective)
        return tags

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _frame(self, X: Any, reset: bool) -> pd.DataFrame:
        """Return `X` under the names that the recipe uses."""
        if isinstance(X, pd.DataFrame):
            check_names([str(name) for name in X.columns])
            validate_data(self, X, reset=reset, skip_check_array=True)
        else:
            X = validate_data(self, X, reset=reset, dtype=np.float64, ensure_all_finite="allow-nan")
        frame = pd.DataFrame(X)
        return frame.set_axis(text_names(frame) if reset else list(self.recipe_.columns), axis=1)


def _suggest_sampling(rows: int, groups: Sequence[Sized], settings: dict[str, Any]) -> None:
    variant, columns = VARIANTS["gpmvrfc"], sum(map(len, groups))
    settings = settings | {"group_size": len(groups[0])}
    saved = saved_by_sampling(variant, rows, columns, settings)
    total = variant.cost(rows, columns, settings).seconds
    for line in suggest_sampling("sample_rows={0} (or --sample-rows {0})", saved, total):
        print(line, file=sys.stderr)


def _labels(y: Any, rows: int) -> np.ndarray | None:
    """Number the classes, if `y` is one class per row. A pipeline may pass anything."""
    if y is None or np.asarray(y).shape != (rows,):
        return None
    return pd.factorize(np.asarray(y))[0].astype(np.int64)


def _plain(value: Any) -> Any:
    """Return a setting as JSON holds it."""
    if callable(value):
        return f"function {getattr(value, '__name__', type(value).__name__)}"
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value
