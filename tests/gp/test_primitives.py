import itertools

import numpy as np
import pytest

from featforge.gp.gplearn_engine import NUMPY_FUNCTIONS
from featforge.gp.primitives import execute, to_unit
from featforge.gp.trees import FIRST_SOURCE, FUNCTIONS, arity

EDGES = [0.0, 5e-324, 1e-310, 1e-200, 0.5, 1.0, 2.0, 3.0, 709.7, 745.0, 2.0**53, 1e308, np.inf]
EDGES = [*EDGES, *(-edge for edge in EDGES), np.nan]


def both(name, operands):
    code = FUNCTIONS.index(name)
    tree = (code, *range(FIRST_SOURCE, FIRST_SOURCE + arity(code)))
    with np.errstate(all="ignore"):
        return execute(tree, operands), NUMPY_FUNCTIONS[name](*operands.T[: arity(code)])


def assert_close(ours, expected, units):
    ordinary = np.isfinite(expected)
    np.testing.assert_array_equal(ours[~ordinary], expected[~ordinary])
    error = np.abs(ours[ordinary] - expected[ordinary]) / np.spacing(np.abs(expected[ordinary]))
    assert error.max() <= units


@pytest.mark.parametrize("name", FUNCTIONS)
def test_functions_match_numpy_at_the_edges(name):
    assert_close(*both(name, np.array(list(itertools.product(EDGES, repeat=3)))), units=4)


@pytest.mark.parametrize("decades", [0.5, 2, 12, 300])
@pytest.mark.parametrize("name", FUNCTIONS)
def test_functions_match_numpy_at_every_scale(name, decades):
    rng = np.random.default_rng(0)
    operands = rng.choice([-1, 1], (20_001, 3)) * 10 ** rng.uniform(-decades, decades, (20_001, 3))
    # A power magnifies the error of its logarithm by up to 700.
    assert_close(*both(name, operands), units=32 if name == "pow" else 4)


def test_outputs_round_half_up():
    raw = np.array([0.0, 1.0, 3.0, 5.0, 200_000.0])
    assert to_unit(raw, 0, 200_000).tolist() == [0, 0.00001, 0.00002, 0.00003, 1]
