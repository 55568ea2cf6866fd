"""The filters that rank columns, as scikit-learn selectors. The lowest index wins a tie."""

from featforge.selection.contract import Choice, Given
from featforge.selection.filters import choose
from featforge.selection.filters.base import Sized


class _Binned(Sized):
    def __init__(
        self, n_features_to_select: int | None = None, *, bins: int = 5, task: str = "auto"
    ) -> None:
        super().__init__(n_features_to_select, task=task)
        self.bins = bins


class InformationGain(Sized):
    """Rank each column alone, by its information on the class after MDL discretisation.

    A regression target is put in three bins of equal frequency.

    Parameters
    ----------
    n_features_to_select : int, default=None
        How many columns to keep. None ranks them all, and keeps the top ones that give three
        nearest neighbours their best five-fold score.
    task : {"auto", "classification", "regression"}, default="auto"
        "auto" is regression for fractions, or for numbers with too many values to be classes.

    Attributes
    ----------
    order_ : ndarray of int
        The positions of the columns ranked, best first.
    support_ : ndarray of bool
        The columns kept.
    task_ : str

    References
    ----------
    Fayyad and Irani (1993). Multi-interval discretization of continuous-valued attributes for
    classification learning. IJCAI.
    """

    def _choose(self, given: Given) -> Choice:
        return choose.ranking(given, 0)


class JMI(_Binned):
    """Joint mutual information: add the column c with the largest sum of I(c, s; y).

    The sum is over the columns s taken so far.

    Parameters
    ----------
    n_features_to_select : int, default=None
        How many columns to keep. None ranks them all, and keeps the top ones that give three
        nearest neighbours their best five-fold score.
    bins : int, default=5
        How many bins of equal frequency each column, and a regression target, is put in.
    task : {"auto", "classification", "regression"}, default="auto"
        "auto" is regression for fractions, or for numbers with too many values to be classes.

    Attributes
    ----------
    order_ : ndarray of int
        The positions of the columns ranked, best first.
    support_ : ndarray of bool
        The columns kept.
    task_ : str

    References
    ----------
    Yang and Moody (1999). Data visualization and feature selection: new algorithms for
    nongaussian data. NIPS.
    """

    def _choose(self, given: Given) -> Choice:
        return choose.jmi(given, 0, bins=self.bins)


class MRMR(_Binned):
    """Minimum redundancy, maximum relevance: add the c with the largest I(c; y) - mean I(c; s).

    The mean is over the columns s taken so far.

    Parameters
    ----------
    n_features_to_select : int, default=None
        How many columns to keep. None ranks them all, and keeps the top ones that give three
        nearest neighbours their best five-fold score.
    bins : int, default=5
        How many bins of equal frequency each column, and a regression target, is put in.
    task : {"auto", "classification", "regression"}, default="auto"
        "auto" is regression for fractions, or for numbers with too many values to be classes.

    Attributes
    ----------
    order_ : ndarray of int
        The positions of the columns ranked, best first.
    support_ : ndarray of bool
        The columns kept.
    task_ : str

    References
    ----------
    Peng, Long and Ding (2005). Feature selection based on mutual information: criteria of
    max-dependency, max-relevance, and min-redundancy. IEEE TPAMI 27(8).
    """

    def _choose(self, given: Given) -> Choice:
        return choose.mrmr(given, 0, bins=self.bins)


class CMIM(_Binned):
    """Conditional mutual information maximisation: add the c whose least I(c; y | s) is largest.

    The least is over the columns s taken so far.

    Parameters
    ----------
    n_features_to_select : int, default=None
        How many columns to keep. None ranks them all, and keeps the top ones that give three
        nearest neighbours their best five-fold score.
    bins : int, default=5
        How many bins of equal frequency each column, and a regression target, is put in.
    task : {"auto", "classification", "regression"}, default="auto"
        "auto" is regression for fractions, or for numbers with too many values to be classes.

    Attributes
    ----------
    order_ : ndarray of int
        The positions of the columns ranked, best first.
    support_ : ndarray of bool
        The columns kept.
    task_ : str

    References
    ----------
    Fleuret (2004). Fast binary feature selection with conditional mutual information. JMLR 5.
    """

    def _choose(self, given: Given) -> Choice:
        return choose.cmim(given, 0, bins=self.bins)


class HSICLasso(Sized):
    """Rank by weight in a non-negative lasso that fits the target's kernel with the columns'.

    The penalty is lowered until more than `n_features_to_select` columns would have a weight.

    Parameters
    ----------
    n_features_to_select : int, default=None
        How many columns to keep. None ranks them all, and keeps the top ones that give three
        nearest neighbours their best five-fold score.
    task : {"auto", "classification", "regression"}, default="auto"
        "auto" is regression for fractions, or for numbers with too many values to be classes.

    Attributes
    ----------
    order_ : ndarray of int
        The positions of the columns ranked, best first.
    support_ : ndarray of bool
        The columns kept.
    task_ : str

    References
    ----------
    Yamada, Jitkrittum, Sigal, Xing and Sugiyama (2014). High-dimensional feature selection by
    feature-wise kernelized lasso. Neural Computation 26(1).
    """

    def _choose(self, given: Given) -> Choice:
        return choose.hsic_lasso(given, 0)
