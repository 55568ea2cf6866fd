"""The panel's own size: the least that loses no more than a tolerance against the best size."""

from math import ceil

import numpy as np

from featforge.selection.panel.members import tree_errors
from featforge.selection.panel.panel import SEARCHED, STUDENT_ROWS, Panel
from featforge.selection.panel.teacher import few, rest_is_noise

TOLERANCE = 0.003
_STEP = 1.3  # between the sizes that are tried past the searched ones
_SPARSE_DEGREES = 20  # about how many weights a sparse model has, each fitted with some noise
_CLEAR = 2.2  # standard errors


def own_size(
    panel: Panel, tolerance: float = TOLERANCE, most: int | None = None
) -> tuple[int, int]:
    """Return the size, and the largest that was tried."""
    teacher, rows, least = panel.teacher, len(panel.sample.targets), max(1, len(panel.keep))
    if not teacher.found:
        return least, least
    most = max(least, min(panel.useful, most or panel.useful))
    allowed = tolerance * (1 - teacher.error)
    if teacher.is_sparse:
        # Spare columns would reproduce nothing but the noise in the teacher's own weights.
        allowed += _SPARSE_DEGREES * teacher.error / rows
    size, tried = _enough_for_student(panel, least, most, allowed)
    if rows <= STUDENT_ROWS:
        size = _without_noise(panel, least, size)
    elif teacher.uses_trees:
        size = _enough_for_trees(panel, size, most, allowed)
    return size, max(size, tried)


def _enough_for_student(panel: Panel, size: int, most: int, allowed: float) -> tuple[int, int]:
    """Try ever larger sizes and then bisect. Return the least good one, and the largest tried."""
    errors = {size: panel.error(size)}

    def least_good() -> int:
        return min(each for each in errors if errors[each] <= min(errors.values()) + allowed)

    # Three columns may matter only together, and weak ones only by the dozen.
    while size < min(most, 2 * least_good() + 2):
        size = min(most, size + 1 if size < len(panel.keep) + SEARCHED else ceil(size * _STEP))
        errors[size] = panel.error(size)
    while True:
        good = least_good()
        poor = max((each for each in errors if each < good), default=good)
        if good - poor <= 1 + good // 20:
            return good, size
        errors[(good + poor) // 2] = panel.error((good + poor) // 2)


def _without_noise(panel: Panel, least: int, size: int) -> int:
    """Lower a size to a few columns, if all others look like noise and add nothing clear.

    A dense teacher fits some noise, and columns that reproduce only that would be kept.
    """

    def errors(size: int) -> np.ndarray:
        left = panel.targets - panel.student.held_out(panel.best(size), panel.targets)
        return np.square(left).sum(axis=1)

    before = errors(size)
    for smaller in reversed(range(least, size)[: few(panel.sample)]):
        losses = errors(smaller) - before
        if losses.mean() > _CLEAR * _standard_error(losses):
            break
        if not rest_is_noise(panel.sample, sorted(panel.best(smaller)), panel.seed):
            break
        size = smaller
    return size


def _enough_for_trees(panel: Panel, size: int, most: int, allowed: float) -> int:
    """Raise a size until trees lose no more than is allowed, give or take a standard error.

    On a long table they use more interactions than the student can see, and there are enough rows
    to measure their loss.
    """

    def errors(size: int) -> np.ndarray:
        return tree_errors(panel.sample, sorted(panel.best(size)), panel.seed)

    ample = errors(min(most, 2 * size + 5))
    while size < most:
        losses = errors(size) - ample
        if losses.mean() <= allowed + _standard_error(losses):
            break
        size = min(most, ceil(size * _STEP))
    return size


def _standard_error(values: np.ndarray) -> float:
    return float(values.std() / np.sqrt(len(values)))
