"""v2's `real` track: bundled tables with their own labels. Nothing heavy is imported here."""

from itertools import product
from typing import TYPE_CHECKING

from featforge._seeds import derive_seed
from featforge.problems.frozen.declaration import Place, Track
from featforge.problems.measures import Measure

if TYPE_CHECKING:
    from featforge.problems.splits.judged import JudgedProblem

SEED = 2
# Those of 13 columns or more. Heart and Australian repeat Cleve and Crx, the rows of Parkinsons and
# of Landsat overlap, and Labor has 57 rows.
TABLES = (
    *("wine", "dermatology", "vehicle", "segmentation", "libras", "cleve", "crx", "german"),
    *("hepatitis", "lymphography", "sonar", "ionosphere", "spambase", "qsar_biodeg"),
)
SPLITS = 3
SIZES = (2, 4, 6)  # all under half of the narrowest table


def _measure(name: str, title: str, meaning: str) -> Measure:
    compute = f"featforge.problems.splits.judged:{name}"
    return Measure(name, title, meaning, compute, "judged", "higher", leaderboard=True)


TRACK = Track(
    "classification",
    len(TABLES) * SPLITS * len(SIZES),
    twins=0,
    shape=(300, 35),
    too_costly=("combined",),
    kind="judged",
    design=f"{__name__}:problems",
    measures=(
        _measure(
            "score",
            "score",
            "The two learners' mean, scaled down in proportion if more than k columns were chosen.",
        ),
        _measure(
            "svm",
            "SVM",
            "Cohen's kappa on the test rows, where 0 is chance and 1 is perfect, of a support "
            "vector machine with a Gaussian kernel that is fitted on the chosen columns.",
        ),
        _measure("extra_trees", "extra trees", "The same for extremely randomised trees."),
    ),
    note="These tables have their own labels. Intervals and verdicts count each table once. "
    "Repeated rows and classes of under 10 rows are left out, nominal columns are coded as "
    "numbers, and gaps are filled from the training rows.",
)


def problems(place: Place) -> list["JudgedProblem"]:
    """Return each table's splits, at each size."""
    from featforge.problems.splits.judged import JudgedProblem

    made = []
    for index, (table, split, k) in enumerate(product(TABLES, range(SPLITS), SIZES)):
        stream = derive_seed(SEED, "suite", place.track, place.draw, table, split)
        made.append(JudgedProblem(place.problem_name(index), table, split, k, stream, place))
    return made
