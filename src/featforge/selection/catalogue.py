"""The built-in selectors, each declared once. Nothing heavy is imported here."""

from collections.abc import Callable
from typing import NamedTuple


class BuiltIn(NamedTuple):
    """A built-in selector."""

    name: str
    title: str
    #: "module:function", of a `Given`, a seed and the config's `params`, to a `Choice`.
    choose: str
    #: CPU seconds for one run, given the rows, the columns and how many of them it must order.
    cost: Callable[[int, int, int], float]
    #: Raise it whenever the same seed gives another choice, so that stored ones are made again.
    version: int = 1
    tasks: tuple[str, ...] = ("classification", "regression")
    #: One of the first paper's, which a config runs unless it lists others.
    default: bool = False
    #: Run `repeats` times on each split.
    stochastic: bool = False
    #: It gives an order, which a curve can follow.
    ranks: bool = False
    #: The classifiers whose curve follows its order.
    curves: tuple[str, ...] = ("knn",)
    #: It chooses its own size, and is never told k.
    own_size: bool = False
    #: It frames the scale, and is never ranked among the selectors. It may read `Given.answer`.
    baseline: bool = False
    #: The kinds of problem that it can run on.
    problems: tuple[str, ...] = ("real", "planted")
    #: A sentence that says what it is, for a reader who hasn't met the name.
    about: str = ""
    #: A sentence that readers of its score should see.
    note: str = ""
    #: "module:function" that loads kernels, so that this isn't timed as the selector's work.
    warm_up: str = ""
    #: Peak megabytes beyond a few copies of the table, given the rows and the columns.
    memory: Callable[[int, int], float] = lambda rows, columns: 0.0


_HOME = "featforge.selection.built_in"
_KERNELS = "featforge.selection.cut:load_kernels"


def _search(name: str, rate: float) -> BuiltIn:
    return BuiltIn(
        name,
        name.upper(),
        f"{_HOME}.searches:{name}",
        lambda rows, columns, size: rows**2 * columns**2 * rate,
        default=True,
        ranks=name in ("sfs", "sbs"),
        warm_up=_KERNELS,
    )


def _ranker(name: str, title: str, family: str, rate: float) -> BuiltIn:
    return BuiltIn(
        name,
        title,
        f"{_HOME}.{family}:{name}",
        lambda rows, columns, size: rows * columns * rate,
        ranks=True,
        warm_up=_KERNELS,
    )


def _free(rows: int, columns: int, size: int) -> float:
    return 0.0


_SELECTORS = (
    BuiltIn(
        "ranking",
        "Information gain",
        f"{_HOME}.filters:ranking",
        lambda rows, columns, size: rows * columns * (columns * 2e-7 + rows * 1e-8),
        default=True,
        ranks=True,
        curves=("knn", "naive_bayes", "tree"),
        warm_up=_KERNELS,
    ),
    _search("sfs", 7e-11),
    _search("sbs", 5e-11),
    _search("sffs", 2e-10),
    _search("sfbs", 2e-10),
    BuiltIn(
        "jmi",
        "JMI",
        f"{_HOME}.filters:jmi",
        lambda rows, columns, size: rows * columns**2 * 2e-8,
        default=True,
        ranks=True,
        warm_up=_KERNELS,
    ),
    BuiltIn(
        "l1svc",
        "l1SVC",
        f"{_HOME}.linear:l1svc",
        lambda rows, columns, size: rows * columns * 1e-5,
        version=2,
        default=True,
        stochastic=True,
        ranks=True,
    ),
    BuiltIn(
        "tree",
        "Decision tree",
        f"{_HOME}.trees:tree",
        lambda rows, columns, size: rows * columns * 5e-7,
        default=True,
        stochastic=True,
        ranks=True,
    ),
    _ranker("anova", "ANOVA F", "linear", 1e-7),
    _ranker("lasso", "Lasso", "linear", 1e-5),
    _ranker("rfe", "RFE", "linear", 1e-5),
    _ranker("forest", "Random forest", "trees", 1e-5),
    _ranker("boosting", "Gradient boosting", "trees", 2e-5),
    _ranker("permutation", "Permutation importance", "trees", 5e-5),
    _ranker("relieff", "ReliefF", "relief", 3e-5),
    BuiltIn(
        "boruta",
        "Boruta",
        f"{_HOME}.trees:boruta",
        lambda rows, columns, size: 8,
        own_size=True,
        note="Boruta is meant to keep every relevant column, redundant or not, "
        "and the score counts each column beyond k against it.",
    ),
    BuiltIn(
        "all_columns",
        "All columns",
        f"{_HOME}.baselines:everything",
        _free,
        default=True,
        own_size=True,
        baseline=True,
    ),
    BuiltIn(
        "true_sources",
        "True sources",
        f"{_HOME}.baselines:answer",
        _free,
        default=True,
        baseline=True,
        problems=("real",),
    ),
    BuiltIn(
        "parents",
        "The parents",
        f"{_HOME}.baselines:answer",
        _free,
        baseline=True,
        problems=("planted",),
    ),
    BuiltIn(
        "random",
        "k at random",
        f"{_HOME}.baselines:at_random",
        _free,
        baseline=True,
        problems=("planted",),
    ),
    BuiltIn(
        "combined",
        "Combined",
        f"{_HOME}.combined:combined",
        lambda rows, columns, size: 20,
        tasks=("classification",),
        own_size=True,
    ),
)
BUILT_IN = {selector.name: selector for selector in _SELECTORS}
