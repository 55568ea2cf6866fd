"""What a real run writes."""

import hashlib
import json
import zipfile
from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import MinMaxScaler

from featforge import GPMVRFC, Recipe, load_dataset, read_table


def test_scores_have_exactly_the_rows_that_the_config_lists(finished):
    expected = {
        ("iris", variant, seed, selector)
        for variant in ("original", "gpmvrfc", "noise")
        for seed in "01"
        for selector in ("ranking", "sfs", "tree", "all_columns")
    } | {
        (finished.table, variant, "0", selector)
        for variant in ("original", "gpmvrfc")
        for selector in ("ranking", finished.selector)
    }
    rows = finished.rows()
    assert sorted(tuple(row.values())[:4] for row in rows) == sorted(expected)
    assert {row["status"] for row in rows} == {"ok"}
    assert {row["repeats"] for row in finished.rows(selector="tree")} == {"2"}
    assert not (finished.results / "combined").exists()


def test_names_never_reach_a_shell(finished):
    assert not list(finished.folder.rglob("oops"))


def test_a_score_follows_from_the_written_table_split_and_selection(finished):
    table = pd.read_csv(finished.results / "augmented/iris/gpmvrfc/seed-1.csv")
    where = {"dataset": "iris", "seed": "1"}
    test = [int(row["row"]) for row in finished.rows("splits", part="test", **where)]
    where |= {"variant": "gpmvrfc", "selector": "all_columns"}
    columns = [row["column"] for row in finished.rows("selections", **where)]
    assert (len(test), len(columns)) == (45, 24)

    train = table.drop(index=test)
    scale = MinMaxScaler().fit(train[columns]).transform
    knn = KNeighborsClassifier(3).fit(scale(train[columns]), train["class"])
    accuracy = knn.score(scale(table.loc[test, columns]), table.loc[test, "class"])
    [row] = finished.rows(**where)
    assert np.isclose(float(row["accuracy"]), accuracy)


def test_tables_are_what_the_library_makes_on_either_engine(finished):
    budget = {"population_size": 24, "generations": 3}
    own = read_table(finished.folder / "my table.csv", target="class")[0]
    for pattern, X, engine, seed in (
        ("iris/gpmvrfc/seed-1.csv", load_dataset("iris")[0], "compiled", 1),
        ("my_data*/gpmvrfc/seed-0.csv", own, "gplearn", 0),
    ):
        [path] = (finished.results / "augmented").glob(pattern)
        made = GPMVRFC(engine=engine, random_state=seed, **budget).fit_transform(X)
        assert np.array_equal(read_table(path, target="class")[0], made)
        assert Recipe.load(path.with_suffix(".recipe.json")).settings["engine"] == engine


def test_apply_rebuilds_a_table_from_its_recipe_and_confirms_the_checksums(project):
    stem = project.results / "augmented/iris/gpmvrfc/seed-0"
    output = project.featforge("apply", f"{stem}.recipe.json", "iris", "-o", "again.csv")
    assert "matches its checksum" in output
    assert (project.folder / "again.csv").read_bytes() == stem.with_suffix(".csv").read_bytes()


def test_the_pack_holds_every_seeds_recipe(finished):
    folder = finished.results / "augmented/iris"
    with zipfile.ZipFile(finished.results / "recipes/iris.zip") as pack:
        packed = {name: pack.read(name) for name in pack.namelist() if name != "recipes.json"}
    assert len(packed) == 4
    assert packed == {str(p.relative_to(folder)): p.read_bytes() for p in folder.glob("*/*.json")}


def test_figures_tables_and_report_are_written(finished):
    for dataset in ("iris", finished.table):
        for name in (f"{dataset}.png", f"{dataset}_supplement.png"):
            assert Image.open(finished.results / "figures" / name).width == 7 * 40
    for suffix in ("csv", "md", "tex"):
        assert "24" in (finished.results / f"tables/table2.{suffix}").read_text()
    assert "mine &amp; `touch oops`" in (finished.results / "report.html").read_text()


def test_the_run_record_has_config_checksums_versions_and_each_jobs_cost(finished):
    record = json.loads((finished.results / "run.json").read_text())
    own = record["datasets"][finished.table]
    data = (finished.folder / "my table.csv").read_bytes()
    assert own["checksum"] == hashlib.sha256(data).hexdigest()
    assert (own["settings"]["engine"], own["settings"]["leftover"]) == ("gplearn", "keep")
    assert record["datasets"]["iris"]["seeds"] == [0, 1]
    assert record["command"].startswith("snakemake ") and "--configfile" in record["command"]
    assert date.fromisoformat(record["date"]) <= datetime.now(UTC).date()
    assert record["versions"]["numpy"] == np.__version__
    assert {"gpmvrfc", "ranking", "protocol", "scores"} <= set(record["versions"])

    ran = finished.jobs((finished.folder / "output.txt").read_text())
    usage = {f"{row['rule']} {row['job']}": row for row in finished.rows("jobs")}
    assert set(usage) == ran
    assert all(float(row["cpu_seconds"]) > 0 < float(row["memory_mb"]) for row in usage.values())
    logs = [log for log in finished.results.glob("logs/**/*.log") if "selectors" not in log.parts]
    assert len(logs) == len(ran)


def test_the_recorded_config_is_the_same_experiment(project):
    assert project.would_run("--configfile", project.results / "config.yaml") == set()


def test_a_selector_runs_once_for_each_table_with_one_thread(finished):
    assert (finished.folder / "calls.txt").read_text() == "k=2 threads=1,1\n" * 2


def test_a_figure_asked_for_by_name_is_redrawn_and_nothing_else_changes(project):
    def files():
        found = project.times("**/*.*").items()
        return {p: time for p, time in found if not {"logs", "work"} & set(p.parts[-5:])}

    project.lose_snakemakes_records()
    before, figure = files(), project.results / "figures/iris.png"
    output = project.run(
        figure.relative_to(project.folder), "--config", "seeds=9", "figures={width: 9}"
    )

    assert project.jobs(output) == {"redraw figures/iris.png"}
    assert {path for path, time in files().items() if before.get(path) != time} == {figure}
    assert Image.open(figure).width == 9 * 40


@pytest.mark.slow
def test_no_data_codes_and_rows_without_a_target_reach_the_written_table_and_split(unrun):
    X, y = load_dataset("iris")
    table = X.assign(kind=y.astype(str))
    table.iloc[5, 0], table.iloc[0, -1] = -999, ""
    table.to_csv(unrun.folder / "gaps.csv", index=False)
    own = {"gaps": {"path": "gaps.csv", "target": "kind", "missing": [-999]}}
    small = {
        "seeds": 1,
        "variants": ["linear"],
        "selectors": ["all_columns"],
        "audit": {"seeds": 0},
    }
    unrun.configure({"run": "x", "datasets": own} | small)
    unrun.run("--until", "store_scores")

    created = pd.read_csv(unrun.results / "augmented/gaps/linear/seed-0.csv").iloc[:, 5:]
    assert list(created.index[created.isna().any(axis=1)]) == [5]
    assert [int(row["row"]) for row in unrun.rows("splits")] == list(range(1, 150))
