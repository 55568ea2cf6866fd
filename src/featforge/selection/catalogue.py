"""The built-in selectors, each declared once. Nothing heavy is imported here."""

from typing import Any, NamedTuple

_LOAD_KNN = "featforge.selection.cut:load_kernels"


class Cost(NamedTuple):
    """The CPU seconds of one run, coarsely. `benchmarks/costs.py` measures how coarsely."""

    fixed: float = 0
    per_cell: float = 0
    #: Of a search: for each pair of rows, candidate column and step.
    per_step: float = 0
    #: It starts from every column, so no limit on the size shortens it.
    backward: bool = False


class BuiltIn(NamedTuple):
    """A built-in selector."""

    name: str
    title: str
    #: "module:function", of a `Given`, a seed and the config's `params`, to a `Choice`.
    choose: str
    cost: Cost
    #: Raise it whenever the same seed gives another choice, so that stored ones are made again.
    version: int = 1
    tasks: tuple[str, ...] = ("classification", "regression")
    #: One of the first paper's, which a config runs unless it lists others.
    default: bool = False
    #: Run `repeats` times on each split.
    stochastic: bool = False
    #: Without `params` its choices are `certain`, so its repeats cost one run.
    certain: bool = False
    #: It gives an order, which a curve can follow.
    ranks: bool = False
    #: The classifiers whose curve follows its order.
    curves: tuple[str, ...] = ("knn",)
    #: It chooses its own size, and is never told k.
    own_size: bool = False
    #: It frames the scale, and is never ranked among the selectors. It may read `Given.answer`.
    baseline: bool = False
    #: The kinds of problem that it can run on.
    problems: tuple[str, ...] = ("real", "planted", "real_track")
    #: A sentence that says what it is, for a reader who hasn't met the name.
    about: str = ""
    #: A sentence that readers of its score should see.
    note: str = ""
    #: "module:function" that loads kernels, so that this isn't timed as the selector's work.
    warm_up: str = ""

    def seconds(self, rows: int, columns: int, size: int) -> float:
        """Estimate one run that must order `size` of a table's columns."""
        steps = columns if self.cost.backward else size
        pairs = rows * (rows + 200)  # Each row also has a cost of its own.
        search = self.cost.per_step * pairs * columns * steps
        # Nearest neighbours score a subset of each size.
        sizing = steps * (6e-4 + 2.5e-9 * pairs) if self.warm_up == _LOAD_KNN else 0
        return self.cost.fixed + self.cost.per_cell * rows * columns + search + sizing


def _declare(module: str, name: str, title: str, cost: Cost, about: str, **traits: Any) -> BuiltIn:
    """Declare the function `name` of a module of this package."""
    return BuiltIn(name, title, f"featforge.selection.{module}:{name}", cost, about=about, **traits)


def _baseline(name: str, title: str, function: str, about: str, **traits: Any) -> BuiltIn:
    choose = f"featforge.selection.baselines:{function}"
    return BuiltIn(name, title, choose, Cost(), about=about, baseline=True, **traits)


_KNN: dict[str, Any] = {"warm_up": _LOAD_KNN}
_RANKER = _KNN | {"ranks": True}
_SPARSE: dict[str, Any] = {"default": True, "stochastic": True, "ranks": True}

# fmt: off
_SELECTORS = (
    _declare("information", "ranking", "Information gain", Cost(0.004, 5e-7),
             "Ranks each column alone by its information on the target.",
             default=True, curves=("knn", "naive_bayes", "tree"), **_RANKER),
    _declare("search", "sfs", "SFS", Cost(per_step=4e-11),
             "Sequential forward selection adds the column that most helps nearest neighbours.",
             default=True, **_RANKER),
    _declare("search", "sbs", "SBS", Cost(per_step=3e-11, backward=True),
             "Sequential backward selection removes the column that nearest neighbours need least.",
             default=True, **_RANKER),
    _declare("search", "sffs", "SFFS", Cost(per_step=2e-10),
             "Sequential floating forward selection adds columns, and may take earlier ones out.",
             default=True, **_KNN),
    _declare("search", "sfbs", "SFBS", Cost(per_step=2e-10, backward=True),
             "Sequential floating backward selection removes columns, and may put some back.",
             default=True, **_KNN),
    _declare("information", "jmi", "JMI", Cost(0.004, 1e-6),
             "Joint mutual information adds the column that says most in pairs with those taken.",
             default=True, **_RANKER),
    _declare("linear", "l1svc", "l1SVC", Cost(0.02, 2e-6),
             "A linear support vector classifier whose L1 penalty sets some weights to zero.",
             version=2, certain=True, **_SPARSE),
    _declare("trees", "tree", "Decision tree", Cost(0.002, 5e-7),
             "The columns that one decision tree tests.", **_SPARSE),
    _declare("linear", "anova", "ANOVA F", Cost(0.003, 1e-7),
             "Ranks each column alone by the F statistic of an analysis of variance.", **_RANKER),
    _declare("linear", "lasso", "Lasso", Cost(0.15, 3e-6),
             "Ranks by weight in a linear model with a cross-validated L1 penalty.", **_RANKER),
    _declare("linear", "rfe", "RFE", Cost(0.08, 8e-6),
             "Recursive feature elimination refits a linear model and drops its weakest columns.",
             version=2, **_RANKER),
    _declare("trees", "forest", "Random forest", Cost(0.5, 3e-5),
             "Ranks by how much a column's splits reduce impurity in a random forest.",
             version=2, **_RANKER),
    _declare("trees", "boosting", "Gradient boosting", Cost(0.4, 3e-5),
             "Ranks by how much a column's splits reduce the error of boosted trees.", **_RANKER),
    _declare("trees", "boosted_rfe", "Boosted RFE", Cost(0.3, 1e-5),
             "Recursive feature elimination refits LightGBM and drops the columns that it gains "
             "least from."),
    _declare("trees", "permutation", "Permutation importance", Cost(0.4, 2.5e-5),
             "Ranks by how much a forest loses on unseen rows when a column is shuffled.",
             version=2, **_RANKER),
    _declare("relief", "relieff", "ReliefF", Cost(0.1, 5e-6),
             "Ranks by how well a column separates nearby rows whose targets differ.",
             version=2, **_RANKER),
    _declare("trees", "boruta", "Boruta", Cost(3, 5e-5),
             "Keeps each column that matters more to a forest than any shuffled column does.",
             own_size=True,
             note="Boruta chooses its own size. It is meant to keep every relevant column, "
                  "redundant or not, so it scores low where a small subset is asked for."),
    _declare("information", "mrmr", "mRMR", Cost(0.004, 6e-7),
             "Minimum redundancy, maximum relevance adds informative columns unlike those taken.",
             **_RANKER),
    _declare("information", "cmim", "CMIM", Cost(0.004, 1e-6),
             "Conditional mutual information maximisation adds the column that says most beyond "
             "each one taken.", **_RANKER),
    _declare("information", "cfs", "CFS", Cost(0.004, 1e-6),
             "Correlation-based feature selection seeks columns related to the target but not to "
             "each other.", version=2, ranks=True),
    _declare("information", "fcbf", "FCBF", Cost(0.004, 1e-6),
             "The fast correlation-based filter drops each column that a better one explains.",
             own_size=True, ranks=True,
             note="FCBF chooses its own size, so it may keep more or fewer columns than the "
                  "selectors that are told how many."),
    _declare("dependence", "hsic_lasso", "HSIC Lasso", Cost(0.004, 4e-6),
             "A lasso on the Hilbert-Schmidt independence criterion, a kernel measure of "
             "dependence.", **_RANKER),
    _declare("dependence", "foci", "FOCI", Cost(0.004, 1.5e-6),
             "Feature ordering by conditional independence adds columns while neighbouring rows' "
             "targets grow more alike.",
             version=2, ranks=True, warm_up="featforge.selection.dependence:load_kernels"),
    _declare("panel.selector", "panel", "Panel", Cost(0.3, 3e-6),
             "Keeps the columns that best reproduce a blend of strong models of all the columns.",
             version=2, warm_up="featforge.selection.panel.sampler:load_kernels",
             note="Panel is featforge's own. Its makers knew the suite's design, and its first "
                  "sketch was tried once on most of the real track's tables."),
    _baseline("all_columns", "All columns", "everything",
              "Keeps every column.", default=True, own_size=True),
    _baseline("true_sources", "True sources", "answer",
              "Knows the answer, and keeps every column that wasn't created.",
              default=True, problems=("real",)),
    _baseline("parents", "The parents", "answer",
              "Knows the answer, and keeps the columns that the target was made from.",
              problems=("planted",)),
    _baseline("random", "k at random", "at_random",
              "Draws as many columns as were asked for, at random.",
              problems=("planted", "real_track")),
    _declare("combined", "combined", "Combined", Cost(0.1, per_step=2e-7, backward=True),
             "Keeps the columns that several searches with a decision tree choose most often.",
             tasks=("classification",), own_size=True),
)
# fmt: on
BUILT_IN = {selector.name: selector for selector in _SELECTORS}
