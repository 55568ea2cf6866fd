import csv
import errno
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from featforge import GPMVRFC, Recipe, load_dataset
from featforge.augment.recipe.format import content_checksum
from featforge.cli import main

SMALL = ["--population", "32", "--generations", "2"]
AUGMENT = ["augment", "in.csv", "-o", "out.csv", "--target", "CLASS", "--exclude", "ID", *SMALL]
HEADER = ["id", "zip", "a", "class", "count", "day", "note", "same", "c", "d", "e"]
NOTES = ["a, b", 'say "hi"', "two\nlines", " padded ", "=1+1", "Zoë", "", "NA", "a\rb"]


def rows():
    rng = np.random.default_rng(0)
    return [
        [
            *(str(2**63 - 100 + i), f"{i:05}", f"{rng.normal():.2f}", ["NA", "EU"][i % 2]),
            *("" if i == 4 else str(i % 7), f"{i % 28 + 1}/01/2024", NOTES[i % 9], "1.50"),
            *(f"{value:.4f}" for value in rng.normal(size=3)),
        ]
        for i in range(30)
    ]


def write(path, table, **dialect):
    with open(path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file, **dialect).writerows(table)


def read(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def run(*arguments):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result


def files():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def refused(*arguments):
    before = files()
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code != 0
    assert result.stdout == ""
    assert files() == before
    return result.stderr


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("in.csv", [HEADER, *rows()])


def test_the_users_cells_come_out_as_they_went_in():
    result = run(*AUGMENT)
    written = read("out.csv")
    assert [row[:11] for row in written] == [HEADER, *rows()]
    assert [cell == "" for cell in written[5][11:]] == [True] * 10 + [False] * 10
    assert Recipe.load("out.recipe.json").sources == ("a", "count", "c", "d")
    for said in (
        "30 rows, 11 of your columns and 20 created from 4 sources in 2 groups",
        "target: 'class'",
        "excluded: 'id'",
        "nominal: 'zip', 'day' and 'note'",
        "constant: 'same'",
        "last full group: 'e'",
        "1 row lacked a source",
    ):
        assert said in result.stdout
    assert "100%" in result.stderr
    assert "left" in result.stderr


def test_a_european_export_and_threads_give_the_same_bytes():
    run(*AUGMENT)
    expected = [Path(name).read_bytes() for name in ("out.csv", "out.recipe.json")]
    commas = [[cell.replace(".", ",") for cell in row] for row in rows()]
    write("in.csv", [["\ufeffSurvey"], [], HEADER, *commas, [""] * 11], delimiter=";")
    assert "Skipped the title" in run(*AUGMENT, "--jobs", "2").stdout
    assert [Path(name).read_bytes() for name in ("out.csv", "out.recipe.json")] == expected


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_typed_files_keep_their_values(suffix):
    frame = pd.DataFrame({"a": np.arange(12) / 4 + 0.1, "n": pd.array([None, *range(11)])})
    frame = frame.assign(day=pd.Timestamp("2024-01-02"), zip="007")
    (frame.to_excel if suffix == "xlsx" else frame.to_parquet)(f"in.{suffix}", index=False)
    run("augment", f"in.{suffix}", "-o", "out.csv", *SMALL)
    assert [row[:4] for row in read("out.csv")[1:3]] == [
        ["0.1", "", "2024-01-02", "007"],
        ["0.35", "0", "2024-01-02", "007"],
    ]


def test_a_bundled_name_gives_the_librarys_table():
    options = ["--seed", "3", "--leftover", "drop", "--objective", "release", *SMALL]
    assert "Dropped as left over" in run("augment", "wine", "-o", "a/w.csv", *options).stdout
    X, y = load_dataset("wine")
    gp = GPMVRFC(
        population_size=32, generations=2, leftover="drop", objective="release", random_state=3
    )
    table = pd.read_csv("a/w.csv")
    assert table.pop("class").equals(y)
    pd.testing.assert_frame_equal(table, gp.fit_transform(X), check_exact=True)


@pytest.mark.parametrize(
    ("options", "budget"),
    [([], (128, 20)), (["--method", "GPRFC"], (128, 10)), (["--generations", "2"], (128, 2))],
)
def test_quick_is_a_small_budget_that_flags_override(options, budget):
    run("augment", "iris", "-o", "out.csv", "--quick", "--max-rows", "12", *options)
    settings = Recipe.load("out.recipe.json").settings
    assert (settings["population_size"], settings["generations"]) == budget


def test_sampled_rows_give_other_columns_and_only_then_are_in_the_recipe():
    recipes = []
    for options in ([], ["--sample-rows", "12"]):
        run("augment", "wine", "-o", "out.csv", *SMALL, "--generations", "12", *options)
        recipes.append(Recipe.load("out.recipe.json"))
    full, sampled = recipes
    assert "sample_rows" not in full.settings
    assert sampled.settings == full.settings | {"sample_rows": 12}
    assert sampled.groups != full.groups


@pytest.mark.parametrize(
    ("arguments", "suggested"),
    [
        (["segmentation"], True),
        (["segmentation", "--quick"], False),
        (["segmentation", "--sample-rows", "256"], False),
        (["segmentation", "--method", "gprfc"], False),
        (["wine"], False),
    ],
)
def test_sampling_is_suggested_before_a_search_that_it_would_shorten_much(
    arguments, suggested, monkeypatch
):
    def interrupt(*args, **kwargs):
        raise KeyboardInterrupt

    monkeypatch.setattr("featforge.augment.evolving.evolve_groups", interrupt)
    said = refused("augment", *arguments, "-o", "out.csv")
    assert "Aborted" in said
    assert ("--sample-rows 128) would save" in said) == suggested


def test_row_labels_are_no_source_and_a_forgotten_target_is_pointed_out():
    X, y = load_dataset("wine")
    X.iloc[:, :3].join(y).to_csv("in.csv")
    assert "If 'class' is the class" in run("augment", "in.csv", "-o", "out.csv", *SMALL).stdout
    assert Recipe.load("out.recipe.json").unused == {"": "excluded"}
    assert read("out.csv")[0][:2] == ["", "alcohol"]


@pytest.mark.parametrize("options", [[], ["--leftover", "drop"], ["--max-rows", "12"]])
def test_apply_on_the_same_table_gives_the_same_bytes(options):
    assert ("sample of 12 rows" in run(*AUGMENT, *options).stdout) == ("12" in options)
    result = run("apply", "out.recipe.json", "in.csv", "-o", "again.csv")
    assert Path("again.csv").read_bytes() == Path("out.csv").read_bytes()
    assert "every column matches its checksum" in result.stdout


def test_apply_on_new_rows_finds_holds_and_counts():
    run(*AUGMENT)
    new = [
        ["d", "c", "extra", "COUNT", "a"],
        ["1e300", "0", "x", "03", "-99"],
        ["0", "0", "", "NA", "0"],
    ]
    write("new.csv", new)
    result = run("apply", "out.recipe.json", "new.csv", "-o", "wide.csv")
    assert "Held 2 source values" in result.stdout
    assert [row[:5] for row in read("wide.csv")] == new
    created = pd.read_csv("wide.csv").iloc[:, 5:]
    assert created.apply(lambda column: column.between(0, 1)).sum(axis=1).tolist() == [20, 10]


def test_apply_warns_of_a_column_that_misses_its_checksum():
    run(*AUGMENT)
    document = json.loads(Path("out.recipe.json").read_text(encoding="utf-8"))
    document["groups"][1]["created"][0]["checksum"] = "0" * 16
    Path("r.json").write_text(json.dumps(document | {"checksum": content_checksum(document)}))
    assert "'gpmvrfc_2_1' don't match" in run("apply", "r.json", "in.csv", "-o", "new.csv").stderr


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ([], "in.csv: the file is empty"),
        ([HEADER, *rows()[:2]], "in.csv: too few rows"),
        ([row[:4] for row in (HEADER, *rows())], "in.csv: too few usable columns"),
        ([HEADER, [*rows()[0][:-1], "inf"], *rows()], "line 2, column 'e': 'inf' is an infinity"),
        ([[*HEADER[:-1], "a"], *rows()], "columns 3 and 11 repeat the name 'a'"),
        ([row[:3] + row[4:] for row in (HEADER, *rows())], "target 'CLASS' is not in the table"),
        ([row[1:] for row in (HEADER, *rows())], "excluded column 'ID' is not in the table"),
        ([[f"c{i}" for i in range(100_002)], ["1"] * 100_002], "the limit is 100,000"),
        ([["gene", *"abcd"], ["class", *"0101"], ["id", *"1234"]], "the table looks transposed"),
    ],
)
def test_bad_tables_are_refused_and_nothing_is_written(table, message):
    write("in.csv", table)
    assert message in refused(*AUGMENT, "-o", "new/out.csv")


def test_a_row_of_units_is_named_as_the_cause():
    write("in.csv", [["a", "b"], ["cm", "kg"], *([i, i * i] for i in range(12))])
    assert "line 2 looks like units" in refused("augment", "in.csv", "-o", "o.csv")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-o", "in.csv"], "the output is the input"),
        (["-o", "new/../in.csv"], "the output is the input"),
        (["-o", "link.csv"], "the output is the input"),
        (["-o", "in.csv/out.csv"], "is not a folder"),
        (["-o", "out.xlsx"], "ending in .csv"),
        (["--objective", "best"], "objective must be one of"),
        (["--jobs", "0"], "n_jobs must be"),
        (["--sample-rows", "0"], "sample_rows must be"),
        (["--sample-rows", "12", "--method", "gprfc"], "sample_rows is for GPMVRFC"),
        (["--sample-rows", "12", "--engine", "gplearn"], "sample_rows is for GPMVRFC"),
        (["--sample-rows", "12", "--objective", "stealth"], "sample_rows is for GPMVRFC"),
    ],
)
def test_bad_options_are_refused(options, message):
    Path("link.csv").symlink_to("in.csv")
    assert message in refused(*AUGMENT, *options)


def test_an_unknown_input_lists_the_bundled_names():
    assert "iris, wine" in refused("augment", "vine", "-o", "out.csv")


def test_a_full_disk_leaves_the_earlier_outputs(monkeypatch):
    write_text = Path.write_text

    def full(path, *arguments, **options):
        write_text(path, *arguments, **options)
        if path.suffix == ".json":
            raise OSError(errno.ENOSPC, "No space left on device")

    run(*AUGMENT)
    monkeypatch.setattr(Path, "write_text", full)
    assert "No space left on device: 'out.recipe.json'" in refused(*AUGMENT, "--seed", "1")


def test_apply_refuses_what_it_cannot_serve():
    run(*AUGMENT)
    Path("cut.json").write_bytes(Path("out.recipe.json").read_bytes()[:900])
    write("short.csv", [["a", "c", "d"], [1, 2, 3]])
    write("word.csv", [["a", "count", "c", "d"], [1, 2, 3, 4], [1, "many", 3, 4]])
    for recipe, table, output, message in [
        ("cut.json", "in.csv", "new.csv", "cut.json: not a recipe, or a damaged one"),
        ("gone.json", "in.csv", "new.csv", "no such recipe"),
        ("out.recipe.json", "in.csv", "in.csv", "the output is the input"),
        ("out.recipe.json", "in.csv", "out.recipe.json", "the output is the input"),
        ("out.recipe.json", "short.csv", "new.csv", "source 'count' is not in the table"),
        ("out.recipe.json", "word.csv", "new.csv", "line 3, column 'count': 'many' is not a"),
        ("out.recipe.json", "out.csv", "new.csv", "already has the created columns"),
    ]:
        assert message in refused("apply", recipe, table, "-o", output)


def test_words_and_units_among_numbers_are_sources_and_keep_their_cells():
    table = rows()
    table[3][2] = "n.d."
    for row in table:
        row[8] += " mg"
    write("in.csv", [HEADER, *table])
    assert ": 'n.d.'." in run(*AUGMENT).stdout
    assert Recipe.load("out.recipe.json").sources == ("a", "count", "c", "d")
    assert [row[:11] for row in read("out.csv")[1:]] == table
    run("apply", "out.recipe.json", "in.csv", "-o", "again.csv")
    assert Path("again.csv").read_bytes() == Path("out.csv").read_bytes()


def test_a_code_for_no_data_gives_gaps_in_created_columns():
    table = [[i + 0.5, -999 if i == 3 else i * 7 % 23] for i in range(20)]
    write("in.csv", [["a", "b"], *table])
    run("augment", "in.csv", "-o", "out.csv", *SMALL, "--missing", "-999")
    run("apply", "out.recipe.json", "in.csv", "-o", "again.csv", "--missing", "-999")
    out = pd.read_csv("out.csv")
    assert out.iloc[3, 1:].isna().all() and out.drop(index=3).notna().all(axis=None)
    assert out.equals(pd.read_csv("again.csv"))
