import numpy as np
import pytest

from featforge import InputError
from featforge.gp.gplearn_engine import to_program
from featforge.gp.primitives import execute
from featforge.gp.trees import format_tree, parse_tree, sources_read

FORMULA = "if(log(X0), pow(X2, X0), max(neg(X2), tanh(X0)))"


def test_formulas_read_back_and_print_as_gplearn_prints_them():
    tree = parse_tree(FORMULA, 3)
    assert format_tree(tree) == str(to_program(tree)) == FORMULA
    assert format_tree(tree, "abc") == str(to_program(tree, "abc"))
    assert sources_read(tree) == [0, 2]


def test_a_tree_computes_its_formula():
    X = np.random.default_rng(0).uniform(-1, 3, (101, 3))
    a, _, c = X.T
    with np.errstate(all="ignore"):
        expected = np.where(a >= 1, c**a, np.maximum(-c, np.tanh(a)))
    np.testing.assert_allclose(execute(parse_tree(FORMULA, 3), X), expected, rtol=1e-14)


@pytest.mark.parametrize(
    "text",
    ["", "X3", "add(X0)", "sin(X0, X1)", "X0 X1", "sin(X0", "__import__('os')", "add(X0, 1)"],
)
def test_anything_else_is_refused(text):
    with pytest.raises(InputError):
        parse_tree(text, 3)
