"""GPMVRFC and GPRFC, as scikit-learn transformers with the papers' settings as defaults."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from featforge.augment.catalogue import reads_labels
from featforge.augment.evolving import evolve_recipe
from featforge.augment.objectives import Function
from featforge.augment.recipe import with_checksums
from featforge.augment.sources import named
from featforge.data.encoding import as_frame, is_frame
from featforge.data.roles import Columns, find_columns
from featforge.data.sheet import check_names
from featforge.gp.settings import SearchSettings


@dataclass(kw_only=True, eq=False, repr=False)
class RedundantFeatures(TransformerMixin, BaseEstimator):
    """Groups a table's columns, evolves each group's trees and keeps them as a recipe."""

    _method: ClassVar[str]

    # The parameters of both methods, which `GPMVRFC` explains.
    population_size: int = SearchSettings.population_size
    generations: int = SearchSettings.generations
    n_trees: int = SearchSettings.n_trees
    max_groups: int | None = None
    leftover: str = "keep"
    exclude: Columns = None
    objective: str | Function = "paper"
    engine: str = "compiled"
    max_rows: int | None = 5000
    offset: float = 0.001
    jitter: tuple[float, float] = (1e-6, 1e-3)
    elites: int = SearchSettings.elites
    tournament_size: int = SearchSettings.tournament_size
    crossover_rate: float = SearchSettings.crossover_rate
    function_rate: float = SearchSettings.function_rate
    full_rate: float = SearchSettings.full_rate
    min_initial_depth: int = SearchSettings.min_initial_depth
    initial_depth: int = SearchSettings.initial_depth
    max_depth: int = SearchSettings.max_depth
    max_crossover_size: int | None = SearchSettings.max_crossover_size
    n_jobs: int | None = None
    verbose: bool = False
    random_state: int | np.random.RandomState | None = 0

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
        given = named(self._frame(X, reset=True))
        # Names become text, as scikit-learn refuses a mix. Until then a number may be a name.
        exclude = [str(name) for name in find_columns(given, self.exclude, "excluded column")]
        frame, parameters = given.rename(columns=str), self.get_params(deep=False)
        recipe = evolve_recipe(self._method, frame, y, parameters | {"exclude": exclude})
        self.recipe_ = with_checksums(recipe, frame)
        self.fitness_ = np.array([group.fitness for group in self.recipe_.groups])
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
            A pandas DataFrame for any data frame, unless `set_output` says otherwise.
        """
        check_is_fitted(self, "recipe_")
        frame = self._frame(X, reset=False).set_axis(list(self.recipe_.columns), axis=1)
        table = self.recipe_.apply(frame)
        return table if is_frame(X) else table.to_numpy(np.float64, copy=True)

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

    def _frame(self, X: Any, reset: bool) -> pd.DataFrame:
        if not is_frame(X):
            X = validate_data(self, X, reset=reset, dtype=np.float64, ensure_all_finite="allow-nan")
            return pd.DataFrame(X)
        frame = as_frame(X)
        check_names([str(name) for name in frame.columns])
        validate_data(self, X, reset=reset, skip_check_array=True)
        return frame


@dataclass(kw_only=True, eq=False, repr=False)
class GPMVRFC(RedundantFeatures):
    """Add columns that are redundant with groups of a table's columns, in many different ways.

    The numeric columns that vary are cut into consecutive groups, and one GP run per group evolves
    `n_trees` formulas of its sources. Every other column passes through. A row that lacks one of
    a group's sources gets missing values from that group.

    Parameters
    ----------
    population_size : int, default=1024
    generations : int, default=200
    n_trees : int, default=10
        Created columns per group.
    group_size : int, optional
        Sources per group. By default a quarter of the usable columns, from 2 to 5 (Equation 3).
    max_groups : int, optional
        Evolve only this many groups, which `random_state` chooses. The others' columns pass
        through, whatever `leftover` is.
    leftover : {"keep", "drop"}, default="keep"
        "drop" leaves out constant columns and those after the last full group, as the paper does.
    exclude : list of str or int, optional
        Columns, by name or position, that pass through and are never sources.
    objective : {"paper", "release", "stealth", "adversarial"} or callable, default="paper"
        The paper's fitness, or the looser one of its authors' code. "stealth" hides each column
        from every single source. "adversarial" reads `y`, and misleads a ranking by information
        gain. The trees of those two read ranks without `jitter`, `initial_depth` is held to 4, and
        a search ends early if it meets all its aims. The gplearn engine also takes a function of
        the scaled sources and the created columns, `(X, Y)`, to maximise.
    engine : {"compiled", "gplearn"}, default="compiled"
    max_rows : int or None, default=5000
        A longer table evolves on a seeded sample of this many rows. None takes every row.
    sample_rows : int, optional
        Speeds up the search of a long table; try 128. Mutual information is then averaged over
        this many rows, drawn again every 10 generations, whose neighbours are still found among
        all rows. The fitness that is reported is exact. It needs the compiled engine, and the
        objective "paper" or "release".
    offset : float, default=0.001
        Added to each scaled source before a tree reads it, to keep it off zero.
    jitter : (float, float), default=(1e-6, 1e-3)
        The range of the noise that is added too, so that tied values differ.
    elites : int, default=10
        The best individuals, which pass to the next generation unchanged.
    tournament_size : int, default=7
    crossover_rate : float, default=0.6
        The chance of a crossover rather than a mutation.
    function_rate : float, default=0.9
        The chance that either one picks a function node rather than a leaf.
    full_rate : float, default=0.5
        The chance that a tree of the first generation is full rather than grown.
    min_initial_depth, initial_depth : int, default=2 and 10
        The range, up to 32, from which a new tree's depth limit is drawn. A leaf has depth 1.
    max_depth : int, default=15
        Up to 10,000. One under the default `initial_depth` lowers that too.
    max_crossover_size : int or None, default=10
        A crossover may not grow a tree past this many nodes. None lifts the cap.
    n_jobs : int, optional
        Groups to evolve at once, on threads; -1 for every core. The result is the same.
    verbose : bool, default=False
        Show a progress bar on standard error, and say if `sample_rows` would save much time.
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    recipe_ : Recipe
        The formula and sources of every created column.
    fitness_ : array of shape (groups,)
    n_features_in_ : int
    feature_names_in_ : array of str
        Only if `X` had names.

    References
    ----------
    Lensen, Xue and Zhang (2018). Automatically evolving difficult benchmark feature selection
    datasets with genetic programming. GECCO.

    Examples
    --------
    >>> from featforge import GPMVRFC, load_dataset
    >>> X, y = load_dataset("wine")
    >>> GPMVRFC(population_size=128, generations=20).fit_transform(X).shape
    (178, 53)
    """

    _method = "gpmvrfc"

    group_size: int | None = None
    sample_rows: int | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class GPRFC(RedundantFeatures):
    """Add columns that are each redundant with one source, and unlike one another.

    This is the univariate forerunner of `GPMVRFC`, with one GP run per source. It has the same
    attributes, and the same parameters without `group_size`, `sample_rows` and the stealth and
    adversarial objectives. Those below have other defaults.

    Parameters
    ----------
    generations : int, default=100
    n_trees : int, default=5
    initial_depth : int, default=15
    max_crossover_size : int or None, default=15

    References
    ----------
    Lensen, Xue and Zhang (2018). Generating redundant features with unsupervised multi-tree
    genetic programming. EuroGP.
    """

    _method = "gprfc"

    generations: int = 100
    n_trees: int = 5
    initial_depth: int = 15
    max_crossover_size: int | None = 15
