import numpy as np
import pytest
from scipy.special import digamma
from twins.oracles import oracle

from featforge import InputError, mutual_information
from featforge.information.kraskov import standardise, z_scores
from featforge.information.kraskov_groups import (
    ceiling,
    fixed_sources,
    joint_information,
    sampled,
    set_column,
)
from featforge.information.kraskov_pairs import new_axes, pair_information, set_axis
from featforge.information.ranks import correlations

CASES = oracle("mutual_information")["cases"]
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])


def naive(x, y, k=4, rows=slice(None)):
    dx, dy = (np.abs(v[:, None] - v).max(axis=2) + np.diag([np.inf] * len(v)) for v in (x, y))
    radius = np.sort(np.maximum(dx, dy), axis=1)[:, [k - 1]]
    nx, ny = (dx < radius).sum(axis=1), (dy < radius).sum(axis=1)
    return digamma(k) + digamma(len(x)) - np.mean((digamma(nx + 1) + digamma(ny + 1))[rows])


def prepared(x, y, **options):
    fixed = fixed_sources(x, y.shape[1], **options)
    for column, values in enumerate(y.T):
        set_column(fixed.y, column, values.copy())
    return fixed


def awkward(rng, n, width):
    """Columns that are smooth, heavily tied or spiky, and related to one another."""
    base = rng.random((n, 1)) + rng.choice([0, 0.01, 1]) * rng.random((n, width))
    kinds = [base, np.round(base * 3), np.round(base * 40), base**60, np.sin(40 * base)]
    return z_scores(kinds[rng.integers(len(kinds))])


@each_case
@pytest.mark.filterwarnings("ignore:ties make")
def test_matches_jidt(case):
    assert mutual_information(case["X"], case["Y"]) == pytest.approx(case["mi"], abs=1e-9)


@each_case
def test_kernel_matches_jidt(case):
    fixed = prepared(z_scores(np.array(case["X"])), z_scores(np.array(case["Y"])))
    assert joint_information(fixed, -np.inf) == pytest.approx(case["mi"], abs=1e-9)


@pytest.mark.parametrize("k", [1, 4, 9])
def test_matches_the_closed_form_for_gaussians(k):
    x, y = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.8], [0.8, 1]], 5000).T
    assert mutual_information(x, y, k=k) == pytest.approx(-np.log(1 - 0.8**2) / 2, abs=0.05)


@pytest.mark.parametrize("levels", [2, 6, 25])
def test_ties_that_make_up_information_are_pointed_out(levels):
    x, y = np.random.default_rng(0).integers(levels, size=(2, 1000, 1))
    with pytest.warns(UserWarning, match="ties make this estimate meaningless"):
        value = mutual_information(x, y)
    assert value == pytest.approx(naive(z_scores(x), z_scores(y)), abs=1e-9)


@pytest.mark.filterwarnings("error")
def test_harmless_ties_are_not():
    x, y = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.8], [0.8, 1]], 1000).T
    assert mutual_information(x.round(2), y.round(2)) == pytest.approx(0.51, abs=0.1)
    assert mutual_information(x > 0, x) == pytest.approx(np.log(2), abs=0.05)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scale", [1e-310, 1e-200, 1e160, 1.7e308])
def test_the_scale_of_a_column_does_not_matter(scale):
    x, noise = np.random.default_rng(0).uniform(-1, 1, (2, 200, 1))
    y = x + noise / 3
    assert mutual_information(x * scale, y) == pytest.approx(naive(z_scores(x), z_scores(y)))
    assert correlations(x * scale, y)[0, 0] == pytest.approx(np.corrcoef(x.T, y.T)[0, 1])


@pytest.mark.parametrize(
    ("x", "y", "k", "cause"),
    [
        (range(9), range(8), 4, "9 rows"),
        (range(4), range(4), 4, "4 rows"),
        (range(9), range(9), 0, "k must"),
        ([np.nan] * 9, range(9), 4, "missing"),
        (range(9), ["a"] * 9, 4, "numbers"),
        ([], [], 4, "shape"),
    ],
)
def test_bad_input_is_named(x, y, k, cause):
    with pytest.raises(InputError, match=cause):
        mutual_information(x, y, k=k)


@pytest.mark.parametrize("seed", range(40))
def test_joint_kernel_and_its_bounds_against_all_pairs(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.choice([5, 6, 63, 130, 257]))
    x, y = awkward(rng, n, rng.integers(1, 6)), awkward(rng, n, rng.choice([1, 10, 13]))
    expected = naive(x, y)
    for fixed in (prepared(x, y), prepared(x, y, max_entries=6 * n)):
        assert ceiling(fixed) >= expected - 1e-9
        assert joint_information(fixed, expected - 1e-9) == pytest.approx(expected, abs=1e-9)
        for needed in expected + np.array([1e-3, 0.1, 1]):
            assert expected - 1e-9 <= joint_information(fixed, needed) < needed


@pytest.mark.parametrize("seed", range(20))
def test_a_sample_averages_its_own_rows_with_neighbours_among_all(seed):
    rng = np.random.default_rng(seed)
    n, size = int(rng.choice([63, 130, 257])), int(rng.choice([10, 33, 62]))
    x, y = awkward(rng, n, rng.integers(1, 6)), awkward(rng, n, rng.choice([1, 10, 13]))
    fixed = sampled(prepared(x, y), size, rng.random())
    assert len(set(fixed.rows)) == size
    expected = naive(x, y, rows=fixed.rows[:size])
    assert ceiling(fixed) >= expected - 1e-9
    assert joint_information(fixed, expected - 1e-9) == pytest.approx(expected, abs=1e-9)
    assert expected - 1e-9 <= joint_information(fixed, expected + 0.1) < expected + 0.1


def test_samples_at_every_offset_average_to_the_full_estimate():
    x, y = np.random.default_rng(0).normal(size=(2, 63, 2))
    whole = prepared(x, x + y)
    samples = (sampled(whole, 10, (start + 0.5) / 63) for start in range(63))
    estimates = [joint_information(sample, -np.inf) for sample in samples]
    assert np.ptp(estimates) > 0.01
    assert np.mean(estimates) == pytest.approx(naive(x, x + y), abs=1e-9)


def test_joint_kernel_past_one_page_of_bit_sets():
    rng = np.random.default_rng(0)
    x = z_scores(rng.random((4500, 2)))
    y = z_scores(np.sin(x @ rng.normal(size=(2, 3))))
    found = joint_information(prepared(x, y), -np.inf)
    assert found == pytest.approx(mutual_information(x, y), abs=1e-9)


@pytest.mark.parametrize("seed", range(60))
def test_pair_kernel_against_all_pairs(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.choice([5, 8, 17, 64, 131, 400]))
    columns = np.hstack([awkward(rng, n, 1), awkward(rng, n, 2)]) + rng.normal(0, 1e-8, (n, 3))
    axes = new_axes(3, n)
    for slot, column in enumerate(columns.T):
        axes.order[slot] = np.argsort(column)
        set_axis(axes, slot, column.copy())
    for a, b in [(0, 1), (1, 2), (2, 0)]:
        expected = naive(columns[:, [a]], columns[:, [b]])
        assert pair_information(axes, a, b) == pytest.approx(expected, abs=1e-9)


def test_compiled_z_scores_are_the_plain_ones_to_the_bit():
    levels = np.random.default_rng(0).integers(100_001, size=999, dtype=np.int32)
    out = np.empty(999)
    standardise(levels, 1e5, out)
    np.testing.assert_array_equal(out, z_scores(levels / 1e5))


@pytest.mark.parametrize("seed", range(10))
def test_the_order_of_the_scan_changes_no_bit(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    x, y = awkward(rng, 600, 3), awkward(rng, 600, rng.choice([10, 25]))
    ordered = joint_information(prepared(x, y), -np.inf)
    monkeypatch.setattr("featforge.information.kraskov_groups._nearby", lambda x, rows: rows)
    assert joint_information(prepared(x, y), -np.inf) == ordered == pytest.approx(naive(x, y))
