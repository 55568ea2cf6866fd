"""The typed table: its kinds, gaps, target and names."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from featforge import InputError, read_table
from featforge.data.table import check_table
from featforge.data.targets import infer_task
from featforge.problems import real

N = 120
RANDOM = np.random.default_rng(0)
NOISE = pd.DataFrame(RANDOM.normal(size=(N, 3)).round(4), columns=list("abc"))
SIGN = pd.Series(np.where(NOISE["a"] > 0, "high", "low"), name="level")
DAYS = pd.Series(pd.Timestamp("2022-01-01") + pd.to_timedelta(RANDOM.integers(700, size=N), "D"))

pytestmark = pytest.mark.filterwarnings("error")


def score(X, y, column, **options):
    tests = real(X, y, seeds=3, variants=[], **options)
    return np.mean([p.score([p.names.index(column)]).score for p in tests])


@pytest.mark.parametrize("tick", ["Bike", 1, 0, True])
def test_ticks_and_blanks_predict(saved, tick):
    X = NOISE.assign(bike=pd.Series(tick, range(N), dtype=object).where(SIGN == "high"))
    assert score(X, SIGN, "bike") == 1
    assert score(*read_table(saved(X.join(SIGN).to_csv(index=False))), "bike") == 1


def test_gaps_stay_among_numbers_and_are_a_value_among_categories():
    size = pd.Categorical(np.resize(["small", "large"], N), ["small", "large"], ordered=True)
    X = NOISE.assign(a=NOISE["a"].mask(NOISE.index < 5), town=np.resize(["y", None, "x"], N))
    table = check_table(X.assign(size=size, day=DAYS), SIGN)
    assert table.kinds.tolist() == ["number"] * 3 + ["category", "category", "date"]
    assert table.unordered.tolist() == [False, False, False, True, False, False]
    assert np.isnan(table.values).sum(axis=0).tolist() == [5, 0, 0, 0, 0, 0]
    assert table.values[:3, 3].tolist() == [1, 2, 0]
    assert table.filled(np.arange(50))[0, 0] == NOISE["a"][5:50].median()


def test_a_benchmark_tells_built_in_selectors_of_gaps_and_categories():
    X = NOISE.assign(a=NOISE["a"].mask(SIGN == "low"), town=np.resize(["y", None, "x"], N))
    problem = real(X, SIGN, variants=[])[0]
    given, a = problem.given(), problem.names.index("a")
    assert np.isfinite(given.X).all()
    assert (
        given.gaps[:, a].tolist() == (given.y == 1).tolist() and given.gaps.sum() == given.y.sum()
    )
    assert given.unordered.tolist() == [name == "town" for name in problem.names]
    assert given.take([a]).gaps.shape == (len(given.y), 1)


def test_a_part_of_a_table_is_that_part_of_everything():
    X = NOISE.assign(town=np.resize(["y", "z", "x"], N), day=DAYS, who=np.arange(N) // 2)
    table = check_table(X, SIGN.mask(SIGN.index < 2), groups="who", time="day")
    part = table.take([7, 0], [3, 1])
    assert part.names == ["town", "b"] and part.rows.tolist() == [9, 2]
    assert part.raw.equals(X.loc[[9, 2], ["town", "b"]])
    assert part.values.tolist() == [[1, X["b"][9]], [0, X["b"][2]]]
    assert part.classes[part.target].tolist() == part.y.tolist() == SIGN[[9, 2]].tolist()
    assert part.groups.tolist() == [3, 0]
    assert part.time.tolist() == [DAYS[9].timestamp(), DAYS[2].timestamp()]


@pytest.mark.parametrize("time", [DAYS.mask(DAYS.index == 3), np.resize(["am", "pm"], N)])
def test_the_time_is_a_date_or_a_number_in_every_row(time):
    with pytest.raises(InputError, match="a date or a number in every row of 'when'"):
        check_table(NOISE.assign(when=time), SIGN, time="when")


def test_a_declared_category_is_one_however_many_values_it_has(saved):
    zips = RANDOM.choice(RANDOM.integers(10_000, 99_999, 25), 400)
    X = pd.DataFrame({"zip": zips, "area": RANDOM.normal(size=400)})
    y = pd.Series(RANDOM.normal(size=400), name="rent")
    path = saved(X.join(y).to_csv(index=False))
    assert check_table(X, y).kinds[0] == "number"
    for table in (
        check_table(X.astype({"zip": "category"}), y),
        check_table(X, y, categories="ZIP"),
        check_table(X.astype({"zip": str}), y, categories=["zip"]),
        check_table(*read_table(path, categories=["zip"])),
    ):
        assert table.unordered.tolist() == [True, False]
        assert table.values[:, 0].tolist() == np.unique(zips, return_inverse=True)[1].tolist()


@pytest.mark.parametrize("code", [-999, -9999, 9999, -99, -999.9, -888, 998, -32768, 99999999])
def test_a_code_for_no_data_is_refused_until_it_is_explained(saved, code):
    lost = NOISE.index % 10 == 0
    X, y = NOISE.assign(b=NOISE["b"].mask(lost, code)), NOISE["a"].mask(lost, code).rename("no2")
    with pytest.raises(InputError, match=f"in 'b' and 'no2', {code} lies far.*`missing`"):
        check_table(X, y)
    path = saved(X.join(y).to_csv(index=False))
    for table in (
        check_table(X, y, missing=[code]),
        check_table(*read_table(path, missing=[str(code)])),
    ):
        assert table.X.equals(NOISE[~lost].reset_index(drop=True))
    assert check_table(X, y, as_features=["b", "no2"]).target[0] == code


def test_several_codes_in_one_column_are_all_named():
    X = NOISE.assign(b=NOISE["b"].mask(NOISE.index < 9, 998).mask(NOISE.index < 4, 999))
    with pytest.raises(InputError, match="in 'b', 998 and 999"):
        check_table(X, SIGN)


def test_a_truth_is_no_code():
    assert check_table(NOISE.assign(wet=NOISE["b"] > 0), SIGN, missing=[0]).X["wet"].count() == N


def test_a_space_that_does_not_break_is_a_space():
    towns = np.resize(["San José", "San\xa0José", "Oslo"], N)
    assert check_table(NOISE.assign(town=towns), SIGN).values[:3, -1].tolist() == [1, 1, 0]


def test_a_price_of_999_is_a_price():
    prices = np.resize([99, 249, 499, 799, 999], N)
    assert check_table(NOISE.assign(price=prices), SIGN).X["price"].max() == 999


def test_a_word_can_be_declared_missing(saved):
    X = NOISE.assign(a=NOISE["a"].astype(object).mask(NOISE.index < 3, "<0.01"))
    path = saved(X.join(SIGN).to_csv(index=False))
    for table in (
        check_table(X, SIGN, missing="<0.01"),
        check_table(*read_table(path, missing="<0.01")),
    ):
        assert table.X["a"].equals(NOISE["a"].mask(NOISE.index < 3))


DATE_FORMATS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%y", "%Y/%m/%d", "%d %b %Y"]
DATE_FORMATS += ["%B %d, %Y", "%d-%b-%y", "%a, %d %b %Y", "%-m/%-d/%Y %I:%M %p", "%-d.%-m.%Y"]
DATE_FORMATS += ["%Y-%m-%dT%H:%M:%SZ", "%d/%m/%Y %H:%M", "%H:%M %d/%m/%Y", "%d/%m/%Y %H.%M"]
DATE_FORMATS += ["%Y年%m月%d日", "%d. %m. %Y", "%Y %b %d", "%Y%m%dT%H%M%S", "%d%b%Y:%H:%M:%S"]
DATE_FORMATS += ["%a %b %d %H:%M:%S %Y", "%Y-%m-%d %H:%M:%S EST"]


@pytest.mark.parametrize("spelling", DATE_FORMATS)
def test_dates_are_dates_in_the_usual_spellings(saved, spelling):
    X = NOISE.assign(day=DAYS.dt.strftime(spelling).mask(DAYS.index == 4, "NA"))
    expected = DAYS.mask(DAYS.index == 4).tolist()
    assert check_table(X, SIGN).X["day"].tolist() == expected
    assert read_table(saved(X.join(SIGN).to_csv(index=False)))[0]["day"].tolist() == expected


@pytest.mark.parametrize("spelling", ["%YQ%q", "Q%q %Y", "%Y-%m", "%b %Y", "%b-%y", "%m/%Y"])
def test_a_month_or_a_quarter_is_its_first_day(spelling):
    periods = pd.period_range("1995", periods=N, freq="Q" if "q" in spelling else "M")
    table = check_table(NOISE.assign(when=periods.strftime(spelling)), SIGN)
    assert table.X["when"].tolist() == periods.to_timestamp().tolist()


@pytest.mark.parametrize("spelling", ["%H:%M", "%-H:%M:%S", "%I:%M %p"])
def test_a_time_of_day_is_seconds_after_midnight(spelling):
    seconds = np.arange(N) * 7 % 48 * 1800
    X = NOISE.assign(at=pd.to_datetime(seconds, unit="s").strftime(spelling))
    assert check_table(X, SIGN).X["at"].tolist() == seconds.tolist()


def test_large_numbers_that_are_named_as_dates_are_dates():
    serial = (DAYS - pd.Timestamp("1899-12-30")).dt.days
    X = NOISE.assign(EntryDate=serial, date=DAYS.dt.strftime("%Y%m%d").map(int))
    X = X.assign(income=serial, days_to_date=serial - 44_000)
    assert check_table(X, SIGN).kinds[3:].tolist() == ["date", "date", "number", "number"]


def test_a_common_word_among_many_dates_is_a_gap():
    never = DAYS.index % 3 == 0
    table = check_table(NOISE.assign(day=DAYS.astype(str).mask(never, "never")), SIGN)
    assert table.X["day"].tolist() == DAYS.mask(never).tolist()


def test_fractions_that_parquet_stores_as_text_are_numbers_and_digits_are_codes(tmp_path):
    X = NOISE.assign(a=NOISE["a"].astype(str), zip=(10_000 + NOISE.index % 12).astype(str))
    X.join(SIGN).to_parquet(tmp_path / "t.parquet")
    table = check_table(*read_table(tmp_path / "t.parquet"))
    assert table.X["a"].equals(NOISE["a"]) and table.unordered[-1]


def test_a_column_may_mix_spellings_that_agree():
    mixed = DAYS.dt.strftime("%d/%m/%Y").mask(DAYS.index % 2 == 0, DAYS.dt.strftime("%Y-%m-%d"))
    mixed = mixed.mask(DAYS.index % 3 == 0, DAYS.dt.strftime("%Y/%m/%d %I:%M %p"))
    assert check_table(NOISE.assign(day=mixed), SIGN).X["day"].tolist() == DAYS.tolist()


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["03/04/2022", "05/06/2022"], "'03/04/2022' may have the day or the month first"),
        (["13/04/2022", "05/16/2022"], "may have the day or the month first"),
        ([f"22/03/{day}" for day in range(10, 30)], "may have the day or the year first"),
        (["13/04/2022"] * 20 + ["31/02/2022"], "'31/02/2022' is not a date"),
    ],
)
def test_dates_that_their_column_cannot_settle_are_refused(saved, cells, cause):
    path = saved(NOISE.assign(day=np.resize(cells, N)).join(SIGN).to_csv(index=False))
    with pytest.warns(UserWarning, match=cause):
        X, y = read_table(path)
    with pytest.raises(InputError, match=f"column 'day': .*{cause}"):
        check_table(X, y)
    assert check_table(X, y, categories="day").kinds[-1] == "category"
    assert check_table(X, y, hide="day").names == list("abc")


@pytest.mark.parametrize("form", [str, pd.Timestamp, lambda day: pd.Timestamp(day).date()])
def test_dates_centuries_apart(form):
    days = [form(day) for day in np.resize(["1500-01-01", "1970-01-02", "2400-01-01"], N)]
    seconds = check_table(NOISE.assign(day=days), SIGN).values[:3, -1]
    assert (seconds / 86_400).tolist() == [-171_664, 1, 157_054]


@pytest.mark.parametrize("cell", [[1, 2], np.ones(2), {"a": 1}])
def test_a_column_of_lists_is_named(cell):
    with pytest.raises(InputError, match="column 'tags' holds lists"):
        check_table(NOISE.assign(tags=[cell] * N), SIGN)
    assert check_table(NOISE.assign(tags=[cell] * N), SIGN, hide="tags").names == list("abc")


@pytest.mark.parametrize("gap", [None, "", "?"])
def test_rows_without_a_target_are_left_out(gap):
    problem = real(NOISE, SIGN.mask(SIGN.index < 12, gap), variants=[])[0]
    assert problem.id == real(NOISE[12:], SIGN[12:], variants=[])[0].id
    assert "Left out 12 row(s) without a target." in problem.notes


def test_an_empty_category_is_no_class():
    assert len(check_table(NOISE, SIGN.mask(SIGN.index < 12, "").astype("category")).y) == N - 12


def test_na_as_a_class_is_refused_until_it_is_explained(saved):
    path = saved(NOISE.join(SIGN.mask(SIGN.index < 12, "NA")).to_csv(index=False))
    with pytest.raises(InputError, match=r"'NA', which may be a class.*`missing`.*`categories`"):
        check_table(*read_table(path))
    for options, classes in ({"missing": "NA"}, 2), ({"categories": "level"}, 3):
        assert len(check_table(*read_table(path), **options).classes) == classes
        assert len(check_table(*read_table(path, **options)).classes) == classes


def test_na_among_numbered_classes_is_a_gap():
    assert len(check_table(NOISE, np.resize(["1", "2", "NA"], N)).y) == 80


@pytest.mark.parametrize("dtype", [int, float, object, "Int64", "int64[pyarrow]", str])
def test_ages_are_amounts(dtype):
    ages = pd.Series(18 + np.arange(N) * 5 % 49).astype(dtype)
    table = check_table(NOISE, ages)
    assert table.task == "regression" and table.target[:2].tolist() == [18, 23]


@pytest.mark.parametrize("first", [0, 1])
def test_whole_percentages_and_counts_are_amounts(first):
    assert infer_task(first + np.arange(200) % 56) == "regression"
    assert infer_task(first + RANDOM.geometric(0.2, 20_000).clip(0, 25) - 1) == "regression"


def test_numbers_that_differ_only_as_text_are_not_joined(saved):
    plots = np.resize([f"1.{number}" for number in range(1, 13)], N)
    X = NOISE.assign(plot=plots, code=np.resize(["250.0", "250.00", "401.9"], N))
    path = saved(X.to_csv(index=False))
    with pytest.raises(InputError, match=r"both '250\.0' and '250\.00'"):
        check_table(*read_table(path))
    table = check_table(*read_table(path), groups="plot", categories="code")
    assert table.classes.tolist() == ["250.0", "250.00", "401.9"]
    assert table.source_target.tolist() == X["code"].tolist()
    assert table.groups.max() == 11 and table.source["plot"].tolist() == plots.tolist()
    X, y = read_table(path, "a")
    part = X["b"] > 0
    assert check_table(X[part], y[part], groups="plot").groups.max() == 11
    assert check_table(X, y).X["plot"].tolist() == list(map(float, plots))


def test_measurements_with_and_without_a_last_zero_are_numbers(saved):
    X = NOISE.assign(ph=np.resize(["6.5", "6.50", "7.05"], N))
    assert read_table(saved(X.to_csv(index=False)), "a")[0]["ph"].nunique() == 2


@pytest.mark.parametrize(
    "convert",
    [pl.from_pandas, pa.Table.from_pandas, lambda X: X.convert_dtypes(dtype_backend="pyarrow")],
    ids=["polars", "Arrow", "pandas on Arrow"],
)
def test_any_data_frame_keeps_its_names_and_types(convert):
    zips = pd.Categorical(np.resize(["10115", "80331"], N))
    X = NOISE.assign(town=np.resize(["y", None, "x"], N), day=DAYS, zip=zips)
    frame, expected = convert(X), check_table(X, SIGN)
    table = check_table(frame, convert(SIGN.to_frame())["level"])
    assert (table.names, table.kinds.tolist()) == (expected.names, expected.kinds.tolist())
    assert np.array_equal(table.values, expected.values)
    assert np.array_equal(table.target, expected.target)


def test_names_may_be_tuples():
    X = NOISE.set_axis(pd.MultiIndex.from_product([["heat"], ["mean", "max", "min"]]), axis=1)
    table = check_table(X, SIGN, hide=("heat", "max"))
    assert table.names == [("heat", "mean"), ("heat", "min")]
    assert table.positions([("heat", "min")]) == [1]
    assert score(X, SIGN, "('heat', 'mean')") > 0.95


def test_a_name_is_never_taken_for_a_position():
    table = check_table(NOISE.set_axis([1, 2, 3], axis=1), SIGN, hide=[1])
    assert table.names == [2, 3] and table.positions([2]) == [0]
    with pytest.raises(InputError, match="names, as those are numbers, not 0"):
        table.positions([0])


def test_a_table_of_many_genes_is_read_and_checked(saved):
    genes = pd.DataFrame(RANDOM.integers(1000, size=(12, 12_600))).add_prefix("g")
    path = saved(genes.assign(tumour=[0, 1] * 6).to_csv(index=False))
    assert np.array_equal(check_table(*read_table(path)).values, genes)
