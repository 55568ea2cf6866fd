"""Tables as users have them give the right score, or a refusal that says how to settle it."""

from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from featforge import InputError, load_dataset, read_table
from featforge.data.catalogue import DATASETS
from featforge.data.table import check_table
from featforge.evaluation.verdicts.statistics import corrected_t
from featforge.experiment.config import resolve
from featforge.experiment.datasets import Dataset
from featforge.problems import planted, real

N = 120
RANDOM = np.random.default_rng(0)
NOISE = pd.DataFrame(RANDOM.normal(size=(N, 3)), columns=list("abc"))
SORTED = np.repeat(["x", "y"], N // 2)
SIGN = np.where(NOISE["a"] > 0, "high", "low")


def case(name, **options):
    table = pd.read_csv(Path(__file__).with_name("cases") / f"{name}.csv", **options)
    return table.iloc[:, :-1], table.iloc[:, -1]


def estimate(X, y, columns=None, **options):
    tests = real(X, y, variants=[], **options)
    return corrected_t([p.score([*map(p.names.index, columns or p.names)]).score for p in tests])


def is_chance(found):
    return found.low < 0.5 < found.high and found.mean < 0.62


@pytest.mark.parametrize("order", ["shipped", "sorted", "shuffled"])
def test_a9_predicts_crx_in_any_order_of_the_rows(order):
    X, y = load_dataset("crx")
    rows = {"shipped": y, "sorted": y.sort_values(), "shuffled": y.sample(frac=1, random_state=0)}
    assert estimate(X.loc[rows[order].index], rows[order], ["A9"]).mean >= 0.84


def test_repeated_rows_stay_together_unless_the_papers_split_is_named():
    X, y = case("rows_thrice")
    assert is_chance(estimate(X, y))
    for split, leaks in ("grouped", False), ("random", True):
        given = real(X, y, split=split)[0].given()
        assert bool({*given.X[:, 0]} & {*given.X_test[:, 0]}) == leaks
    assert "80 rows repeat another. Identical rows stay" in real(X, y)[0].notes[0]
    assert "flatters" in real(X, y, split="random")[0].notes[0]


@pytest.mark.parametrize(("columns", "ones"), [(6, 0.5), (20, 0.5), (200, 0.03)])
def test_copies_are_found_among_binary_columns(columns, ones):
    X = np.repeat(np.random.default_rng(1).random((40, columns)) < ones, 3, axis=0)
    groups = check_table(X, np.arange(N) // 3 % 2).groups
    assert (groups[::3] == groups[2::3]).all()


@pytest.mark.parametrize("form", ["plain", "skewed", "indicators", "factorial"])
def test_rows_that_repeat_by_chance_count_as_independent(form):
    bits = np.random.default_rng(2).random((1000, 4)) < (0.2 if form == "skewed" else 0.5)
    if form == "factorial":
        bits = np.unpackbits(np.arange(992, dtype=np.uint8)[:, None], axis=1)[:, 4:]
    X = np.hstack([bits, ~bits]) if form == "indicators" else bits
    assert estimate(X, bits.sum(axis=1) % 2).mean >= 0.99


def test_a_persons_rows_need_groups():
    X, y = case("visits")
    with pytest.raises(InputError, match=r"'person'.*`groups`.*`as_features`"):
        real(X, y)
    assert estimate(X, y, ["person"], as_features="person").low > 0.5
    # What a person's rows share would give the label away, but for the groups.
    X["height"] = np.sin(X["person"])
    assert is_chance(estimate(X, y, ["height"], groups="Person"))
    expected = real(X, y, groups="person")[0]
    assert "person" not in expected.names and "'person'" in expected.notes[0]
    for table, groups in [
        (X, X["person"]),
        (X.drop(columns="person"), X["person"].map("P{}".format).tolist()),
        (X.set_index("person"), "person"),
    ]:
        assert real(table, y.to_numpy(), groups=groups)[0].id == expected.id


def test_groups_and_copies_are_whole_in_the_split_and_in_every_fold():
    people = np.arange(N) // 4
    X = NOISE.assign(whose=people / 100)
    X.iloc[7] = X.iloc[100]  # which joins two people
    for p in real(X, RANDOM.permutation(SORTED), seeds=5, variants=[], groups=people):
        given, place = p.given(), p.names.index("whose")
        whose = given.X[:, place]
        assert not {*whose} & {*given.X_test[:, place]}
        assert 0.25 < len(given.X_test) / N < 0.35
        assert sorted(np.concatenate([test for _, test in given.folds])) == [*range(len(whose))]
        assert not any({*whose[train]} & {*whose[test]} for train, test in given.folds)


def test_three_groups_make_two_folds():
    assert len(real(NOISE, SIGN, groups=np.arange(N) % 3)[0].given().folds) == 2


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"groups": np.arange(N) % 2}, "only 2 groups"),
        ({"groups": [1, 2, 3]}, "120 rows but `groups` has 3"),
        ({"groups": [None, *range(N - 1)]}, "missing in data row 1"),
        ({"groups": "person"}, "'person' is not in the table"),
        ({"groups": "a", "split": "random"}, "would part the rows of a group"),
        ({"split": "plain"}, "grouped, random"),
        ({"hide": "a", "as_features": "a"}, "'a' is hidden"),
    ],
)
def test_settings_that_cannot_hold_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        real(NOISE, SIGN, **options)


def test_an_identifier_with_a_gap_is_refused_until_it_is_hidden():
    X, y = case("id_with_gap")
    with pytest.raises(InputError, match=r"'id'.*`hide`.*`as_features`"):
        real(X, y)
    assert is_chance(estimate(X, y, hide="id"))
    assert real(X, y, hide="id")[0].notes == ["Hidden from the selectors: 'id'."]


COUNT = np.arange(N)
SPARSE = np.sort(RANDOM.choice(10**6, N, replace=False))
IDENTIFIERS = {
    "counter": ("n", COUNT + 1001),
    "backwards": ("n", COUNT[::-1] * 1.0),
    "one repeated": ("n", np.where(COUNT == 9, 8, COUNT)),
    "one blank": ("n", np.where(COUNT == 9, np.nan, COUNT)),
    "shuffled": ("n", RANDOM.permutation(N)),
    "filtered": ("n", np.sort(RANDOM.choice(3 * N, N, replace=False))),
    "in tens": ("n", COUNT * 10),
    "a run for each class": ("n", COUNT % 60 + COUNT // 60 * 5000),
    "text": ("n", [f"S-{n}" for n in COUNT]),
    "sparse, and named so": ("PatientID", SPARSE),
    "like years, and named so": ("sample_no", COUNT + 1901),
    "people in no order": ("n", np.repeat(RANDOM.permutation(40), 3)),
    "people's weights": ("n", np.repeat(RANDOM.normal(size=40), 3)),
    "people in order, as text": ("n", [f"P{n // 3:02}" for n in COUNT]),
    "people in order, and named so": ("subject", COUNT // 3),
}
ORDINARY = {
    "years": ("n", COUNT + 1901),
    "early years": ("Year", COUNT + 800),
    "dates": ("n", pd.date_range("2020-01-01", periods=N)),
    "dates as text": ("n", pd.date_range("2020-01-01", periods=N).strftime("%d/%m/%Y")),
    "dates as numbers": ("n", pd.date_range("2020-01-01", periods=N).strftime("%Y%m%d").map(int)),
    "sorted measurements": ("n", np.sort(RANDOM.normal(size=N))),
    "sorted whole measurements": ("income", SPARSE),
    "sorted ages": ("age", np.sort(RANDOM.integers(18, 90, N))),
    "a dose": ("dose", COUNT // 3 * 5),
    "a dose with a window": ("dose", np.roll(COUNT // 3, 30)),
    "sites": ("site", np.repeat(list("hcafbgedjilk"), 10)),
    "lipid": ("lipid", SPARSE),
}


@pytest.mark.parametrize("kind", IDENTIFIERS)
def test_an_identifier_is_refused_unless_it_is_declared_a_feature(kind):
    name, values = IDENTIFIERS[kind]
    X = NOISE.assign(**{name: values})
    with pytest.raises(InputError, match=f"'{name}'.*What is it"):
        check_table(X, SORTED)
    assert name in check_table(X, SORTED, as_features=name).X


def test_people_are_found_in_regression_too():
    X = NOISE.assign(n=np.repeat(RANDOM.permutation(40), 3))
    with pytest.raises(InputError, match="`groups`"):
        check_table(X, np.repeat(NOISE["a"][:40].to_numpy(), 3) + NOISE["b"] / 10, "regression")
    assert "n" in check_table(X, X["n"] + NOISE["b"], "regression").X


@pytest.mark.parametrize("kind", ORDINARY)
def test_an_ordinary_column_is_a_feature(kind):
    name, values = ORDINARY[kind]
    assert list(check_table(NOISE.assign(**{name: values}), SORTED).X) == [*"abc", name]


def test_no_column_of_a_wide_table_of_counts_is_refused_by_luck():
    random = np.random.default_rng(3)
    X = random.poisson(np.exp(random.uniform(0, 8, 1500)), size=(40, 1500))
    assert check_table(X, np.arange(40) % 2).X.shape == X.shape


@pytest.mark.parametrize("name", DATASETS)
def test_a_bundled_table_passes_whole_and_planning_knows_its_split(name):
    X, y = load_dataset(name)
    checked = check_table(X, y)
    assert checked.X.equals(X) and list(checked.y) == list(y)
    key = Dataset(name, resolve({"run": "x", "datasets": [name]})).split_key
    assert (key == 1) == (checked.groups is None)


@pytest.mark.parametrize(
    "values",
    [
        NOISE["a"].astype(object),
        NOISE["a"].map(repr),
        NOISE["a"].map(Decimal),
        NOISE["a"].map(repr).astype(pd.ArrowDtype(pa.string())),
        NOISE["a"].astype("Float64"),
        pd.to_timedelta(NOISE["a"], unit="D"),
    ],
    ids=["object", "text", "decimal", "Arrow text", "nullable", "duration"],
)
def test_numbers_are_numbers_in_any_dtype(values):
    assert pytest.approx(real(NOISE, SIGN)[0].X) == real(NOISE.assign(a=values), SIGN)[0].X


def test_a_word_among_numbers_is_a_gap():
    X, y = case("one_word")
    assert estimate(X, y, ["clay"]).mean > 0.95
    assert "n.d." in real(X, y)[0].notes[0]


@pytest.mark.parametrize("mark", [-3.4028235e38, 9.96921e36, 1e20, -np.finfo(float).max])
def test_a_mark_for_no_data_is_a_gap(mark):
    marked, gaps = (NOISE.assign(a=NOISE["a"].mask(COUNT < 4, fill)) for fill in (mark, np.nan))
    assert real(marked, SIGN)[0].id == real(gaps, SIGN)[0].id
    assert "no data, in 4 of 120 rows" in real(marked, SIGN)[0].notes[0]
    assert marked["a"][0] == mark


@pytest.mark.parametrize("values", [NOISE["a"] * 1e30, 10.0 ** (COUNT / 5.5), COUNT % 2 * 1e25])
def test_large_measurements_are_kept(values):
    assert check_table(NOISE.assign(a=values), SIGN).X["a"].tolist() == list(values)


@pytest.mark.parametrize(
    ("one", "other"),
    [("high", "High"), ("high", "HIGH "), ("a b", "a\xa0 b"), ("é", "e\u0301"), (1, "1.0")],
)
def test_two_spellings_are_one_class(one, other):
    clean = pd.Series([one, "zero"] * (N // 2), dtype=object)
    checked = check_table(NOISE, clean.mask((COUNT < 10) & (clean == one), other))
    assert list(checked.y) == list(clean)
    assert checked.notes == [f"The class {other!r} is taken to be {one!r}."]


@pytest.mark.parametrize("classes", [("AA", "aa", "Aa"), ("rosé", "rose", "red"), ("AaBb", "aabb")])
def test_spellings_that_may_be_two_classes_are_refused(classes):
    with pytest.raises(InputError, match="if they are one class, spell them alike"):
        check_table(NOISE, np.resize(classes, N))


def test_labelled_rows_are_paired_by_their_labels():
    X = NOISE.rename(index="S{}".format)
    y = pd.Series(SIGN, index=X.index)
    assert real(X, y.sort_values())[0].id == real(NOISE, SIGN)[0].id
    assert list(check_table(X[:50], y[::-1].to_frame()).y) == list(SIGN[:50])
    assert list(check_table(X, pd.Series(SIGN)).y) == list(SIGN)
    for table, target in [(NOISE, pd.Series(SIGN).sort_values()), (X, y.rename(str.lower))]:
        with pytest.raises(InputError, match="different indexes"):
            check_table(table, target)


def test_row_labels_and_dropped_columns_are_named():
    X = NOISE.assign(rownames=COUNT, flat=1).rename_axis("sample")
    notes = " ".join(real(X, SIGN, leftover="drop")[0].notes)
    assert "row labels: 'rownames' and 'sample'" in notes and "constant: 'flat'" in notes


@pytest.mark.parametrize("dtype", ["str", "object"])
def test_dates_as_text_score_as_dates(dtype):
    dates = pd.Series(pd.date_range("2024-01-01", periods=N)).mask(COUNT == 7)
    text = dates.dt.strftime("%Y-%m-%d").astype(dtype)
    typed, written = (real(NOISE.assign(day=days), SORTED)[0] for days in (dates, text))
    assert np.array_equal(typed.X, written.X) and "Read as dates: 'day'." in written.notes
    assert written.score([written.names.index("day")]).score > 0.9


def test_what_no_check_can_find_of_a_bundled_table_is_said_everywhere():
    X, y = load_dataset("parkinsons")
    in_workflow = Dataset("parkinsons", resolve({"run": "x", "datasets": ["parkinsons"]}))
    assert real(X, y)[0].notes == in_workflow.source.notes
    assert "each person has about 6 rows" in in_workflow.notes[0]


def test_planting_says_what_the_reader_assumed_and_what_it_leaves_out(tmp_path):
    X, y = load_dataset("crx")
    X.assign(y=y).to_csv(path := tmp_path / "crx.csv")
    X, _ = read_table(path)
    notes = planted(X.assign(rownames=1), 1, variants=["none"])[0].notes
    assert X.attrs["notes"] and set(X.attrs["notes"]) < set(notes)
    assert "9 columns of text or categories" in " ".join(notes)
    assert "1 column of row labels: 'rownames'" in " ".join(notes)
