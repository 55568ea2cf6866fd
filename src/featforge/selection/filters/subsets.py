"""The filters that can choose their own size, as scikit-learn selectors. They may keep nothing."""

from featforge.selection.contract import Choice, Given
from featforge.selection.filters import choose
from featforge.selection.filters.base import Filter, Sized


class CFS(Sized):
    """Search best first for columns that correlate with the class and not with each other.

    Correlation is symmetrical uncertainty, after MDL discretisation of the columns that have more
    than ten values. A regression target is put in three bins of equal frequency.

    Parameters
    ----------
    n_features_to_select : int, default=None
        Add the best column until there are this many. None leaves the size to the selector.
    task : {"auto", "classification", "regression"}, default="auto"
        "auto" is regression for fractions, or for numbers with too many values to be classes.

    Attributes
    ----------
    order_ : ndarray of int
        The positions of the columns kept, in the order taken.
    support_ : ndarray of bool
        The columns kept.
    task_ : str

    References
    ----------
    Hall (1999). Correlation-based feature selection for machine learning. PhD thesis, University
    of Waikato.
    """

    def _choose(self, given: Given) -> Choice:
        return choose.cfs(given, 0)


class FCBF(Filter):
    """Keep each column that correlates more with the class than with any better one kept.

    Correlation is symmetrical uncertainty, after MDL discretisation of the columns that have more
    than ten values. A regression target is put in three bins of equal frequency.

    Parameters
    ----------
    threshold : float, default=0.0
        The least correlation with the class that a column needs, from 0 to 1.
    task : {"auto", "classification", "regression"}, default="auto"
        "auto" is regression for fractions, or for numbers with too many values to be classes.

    Attributes
    ----------
    order_ : ndarray of int
        The positions of the columns kept, in the order taken.
    support_ : ndarray of bool
        The columns kept.
    task_ : str

    References
    ----------
    Yu and Liu (2003). Feature selection for high-dimensional data: a fast correlation-based
    filter solution. ICML.
    """

    def __init__(self, *, threshold: float = 0.0, task: str = "auto") -> None:
        self.threshold = threshold
        self.task = task

    def _choose(self, given: Given) -> Choice:
        return choose.fcbf(given, 0, threshold=self.threshold)


class FOCI(Sized):
    """Add the column that the target depends on most, given those taken, until none adds any.

    Dependence is how well the target's ranks agree between nearest rows, on standardised columns.
    Classes are ranked in their sorted order.

    Parameters
    ----------
    n_features_to_select : int, default=None
        Add the best column until there are this many. None leaves the size to the selector.
    task : {"auto", "classification", "regression"}, default="auto"
        "auto" is regression for fractions, or for numbers with too many values to be classes.

    Attributes
    ----------
    order_ : ndarray of int
        The positions of the columns kept, in the order taken.
    support_ : ndarray of bool
        The columns kept.
    task_ : str

    References
    ----------
    Azadkia and Chatterjee (2021). A simple measure of conditional dependence. Annals of
    Statistics 49(6).
    """

    def _choose(self, given: Given) -> Choice:
        return choose.foci(given, 0)
